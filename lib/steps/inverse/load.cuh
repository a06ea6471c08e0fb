// Reads complex spectra from global memory, for a fused kernel that transforms them back.
#pragma once

#include "cuda/held.cuh"
#include "steps/inverse/unfold.h"

namespace spectral {

template <const UnfoldShape& Shape>
struct SpectrumLoad {
  using Args = const Byte*;
  static constexpr bool kHoldsBins = true;

  template <class Team>
  static SPECTRAL_INLINE auto hold(const Team& team, Args spectra, const Launch& /*launch*/, int number) {
    using Map = DenseMap<Team, Shape.bins.width, Shape.bins.transform.height>;
    Held<Complex<float>, Map> held{{team}};
    const float* const row = reinterpret_cast<const float*>(spectra) + Int64{2} * number * Map::kLength;
    SPECTRAL_UNROLL
    for (int slot = 0; slot < Map::kSlots; ++slot) {
      const int y = held.map.line(slot);
      if (held.map.has(slot))
        held.values[slot] = symmetric_bin(Shape, row, held.map.position(slot) - y * Shape.bins.width, y);
    }
    return held;
  }
};

}  // namespace spectral
