// A transform in the middle of a fused kernel, of the row that its team holds.
#pragma once

#include "cuda/fragment.cuh"
#include "steps/fft/bins.h"

namespace spectral {

// The Load of a row that stage_row() has left in shared memory.
template <TransformShape Shape>
struct StagedLoad {
  static constexpr int kWidth = Shape.width * (Shape.iq ? 2 : 1);
  static constexpr int kHeight = Shape.height;
  static constexpr int kFirst = 0;
  static constexpr int kLast = kWidth;
  static constexpr int kLines = kHeight;

  SPECTRAL_INLINE float column_weight(int /*x*/) const { return 1; }

  template <int Floats, class Slots, class Team>
  SPECTRAL_INLINE void fill(const Team& team, Complex<float> (&points)[Slots::kCount]) const {
    SPECTRAL_UNROLL
    for (int slot = 0; slot < Slots::kCount; ++slot) {
      const int at = Slots::first(slot) + (team.lane_in(0, Slots::lanes(slot)) ? team.lane : 0);
      points[slot] =
          Floats == 2 ? team.scratch[at] : Complex<float>{reinterpret_cast<const float*>(team.scratch)[at], 0};
    }
  }

  template <int Pairs, class Team>
  SPECTRAL_INLINE void fill(const Team& team, Complex<float>* points) const {
    const float* const column = reinterpret_cast<const float*>(team.scratch) + (team.lane_in(0, Pairs) ? team.lane : 0);
    SPECTRAL_UNROLL
    for (int y = 0; y < kLines; ++y)
      points[y] = {column[y * (kWidth | 1)], team.lane_in(0, kWidth - Pairs) ? column[y * (kWidth | 1) + Pairs] : 0};
  }
};

template <class Transform, TransformShape Shape>
struct TransformStep {
  static constexpr bool kWritesOutput = false;

  template <class Team, class Row>
  SPECTRAL_INLINE auto apply(const Team& team, const Row& fragment, const Launch& launch) const {
    stage_row(team, fragment);
    return Transform::run(team, StagedLoad<Shape>{}, launch);
  }
};

}  // namespace spectral
