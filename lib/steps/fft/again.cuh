// A transform in the middle of a fused kernel, of the row that its team holds.
#pragma once

#include "cuda/fragment.cuh"
#include "steps/fft/dense_load.cuh"

namespace spectral {

template <class Transform, TransformShape Shape>
struct TransformStep {
  static constexpr bool kWritesOutput = false;

  template <class Team, class Row>
  SPECTRAL_INLINE auto apply(const Team& team, const Row& fragment, const Launch& launch) const {
    const auto* const row = reinterpret_cast<const float*>(stage_row(team, fragment));
    return Transform::run(team, DenseLoad<Shape, Shape.width | 1>(row), launch);
  }
};

}  // namespace spectral
