// Reads complex spectra from global memory, for a fused kernel that transforms them back.
#pragma once

#include "cuda/fragment.cuh"
#include "steps/inverse/unfold.h"

namespace spectral {

template <const UnfoldShape& Shape>
struct SpectrumLoad {
  using Args = const Byte*;
  static constexpr bool kLoadsBins = true;

  template <class Team>
  static SPECTRAL_INLINE auto load_bins(const Team& team, Args spectra, const Launch& /*launch*/, int number) {
    using Map = DenseMap<Team, Shape.bins.width, Shape.bins.transform.height>;
    Fragment<Complex<float>, Map> fragment{{team}};
    const float* const row = reinterpret_cast<const float*>(spectra) + Int64{2} * number * Map::kLength;
    SPECTRAL_UNROLL
    for (int slot = 0; slot < Map::kSlots; ++slot) {
      const int y = fragment.map.line(slot);
      if (fragment.map.has(slot))
        fragment.values[slot] = symmetric_bin(Shape, row, fragment.map.position(slot) - y * Shape.bins.width, y);
    }
    return fragment;
  }
};

}  // namespace spectral
