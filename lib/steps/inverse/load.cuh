// Reads complex spectra from global memory, for a fused kernel that transforms them back.
#pragma once

#include "cuda/held.cuh"
#include "steps/inverse/unfold.h"

namespace spectral {

// Lanes hold the values of a row in turn.
template <class Team, int Width, int Height>
struct DenseMap {
  static constexpr int kLength = Width * Height;
  static constexpr int kSlots = divide_up(kLength, Team::kSize);
  static constexpr bool kInOrder = true;
  const Team& team;

  SPECTRAL_INLINE bool has(int slot) const { return team.lane_in(0, kLength - slot * Team::kSize); }
  SPECTRAL_INLINE int position(int slot) const { return slot * Team::kSize + team.lane; }
  SPECTRAL_INLINE int line(int slot) const { return Height == 1 ? 0 : static_cast<unsigned>(position(slot)) / Width; }
};

template <UnfoldShape Shape>
struct SpectrumLoad {
  using Args = const Byte*;
  static constexpr bool kHoldsBins = true;

  template <class Team>
  static SPECTRAL_INLINE auto hold(const Team& team, Args spectra, const Launch& /*launch*/) {
    using Map = DenseMap<Team, Shape.bins.width, Shape.bins.transform.height>;
    Held<Complex<float>, Map> held{{team}};
    const float* const row = reinterpret_cast<const float*>(spectra) + Int64{2} * team.row * Map::kLength;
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
