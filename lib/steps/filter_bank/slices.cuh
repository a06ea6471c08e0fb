// Weighted sums of the bins that a team holds, from a table in the form of slices.h.
#pragma once

#include "steps/filter_bank/filter_bank.cuh"

namespace spectral {

template <const BandShape& Shape, int Pitch, int... Widths>
struct SlicedBandStep {
  static constexpr bool kWritesOutput = false;

  BandValues values;

  template <class Team, class Value, class Map>
  SPECTRAL_INLINE auto apply(const Team& team, const Fragment<Value, Map>& bins, const Launch& /*launch*/) const {
    float* const row = reinterpret_cast<float*>(team.warp_scratch) + team.index;
    team.sync();
    SPECTRAL_UNROLL
    for (int slot = 0; slot < Map::kSlots; ++slot) {
      if (bins.map.has(slot))
        row[bins.map.position(slot) * Team::kPerWarp] = unit_to_power(Shape.input, bins.values[slot]);
    }
    team.sync();
    Fragment<float, DenseMap<Team, Shape.bands, 1>> fragment{{team}};
    const float4* const words = reinterpret_cast<const float4*>(values.table) + team.lane;
    int slot = 0;
    int word = 0;
    const auto sum_slice = [&]<int Width>() {
      if (fragment.map.has(slot))
        fragment.values[slot] = band_in_unit(Shape, values, sum<Width, Team::kPerWarp>(row, words, word));
      ++slot;
      word += 1 + Width;
    };
    (sum_slice.template operator()<Widths>(), ...);
    return fragment;
  }

 private:
  // So many weights are summed without a loop. It is a multiple of 4.
  static constexpr int kRun = (Widths + ...) <= 256 ? 256 : 16;

  // Neighbouring words share a load.
  static SPECTRAL_INLINE float read(const float4* words, int word) {
    const float4 four = __ldg(words + word / 4 * Pitch);
    return word % 4 == 0 ? four.x : word % 4 == 1 ? four.y : word % 4 == 2 ? four.z : four.w;
  }

  template <int Width, int Stride>
  static SPECTRAL_INLINE float sum(const float* row, const float4* words, int word) {
    const float* powers = row + __float_as_int(read(words, word)) * Stride;
    float result = 0;
    const auto add = [&]<int Count>() {
      SPECTRAL_UNROLL
      for (int at = 0; at < Count; ++at) result += powers[at * Stride] * read(words, word + 1 + at);
      powers += Count * Stride;
      words += Count / 4 * Pitch;
    };
#pragma unroll 1
    for (int run = 0; run < Width / kRun; ++run) add.template operator()<kRun>();
    add.template operator()<Width % kRun>();
    return result;
  }
};

}  // namespace spectral
