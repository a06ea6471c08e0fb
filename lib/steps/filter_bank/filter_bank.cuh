// Folds bins into bands on the GPU.
#pragma once

#include "cuda/fragment.cuh"
#include "steps/filter_bank/band_rules.h"

namespace spectral {

SPECTRAL_INLINE float band_in_unit(const BandShape& shape, const BandValues& values, float sum) {
  const float power = sum * values.gain;
  if (shape.output == Output::power) return power;
  return quick_log2(power < values.floor ? values.floor : power) * (kDbPerOctave / db_per_unit(shape.output));
}

template <const BandShape& Shape>
struct BandStep {
  static constexpr bool kWritesOutput = false;

  BandValues values;

  template <class Power>
  SPECTRAL_INLINE float band(int number, const Power& power_at) const {
    return band_in_unit(Shape, values, band_power(Shape, values.table, number, power_at));
  }

  template <class Team, class Value, class Map>
  SPECTRAL_INLINE auto apply(const Team& team, const Fragment<Value, Map>& bins, const Launch& /*launch*/) const {
    Fragment<float, Map> powers{bins.map};
    SPECTRAL_UNROLL
    for (int slot = 0; slot < Map::kSlots; ++slot) powers.values[slot] = unit_to_power(Shape.input, bins.values[slot]);
    const float* const row = stage_row(team, powers);
    Fragment<float, DenseMap<Team, Shape.bands, 1>> fragment{{team}};
    SPECTRAL_UNROLL
    for (int slot = 0; slot < divide_up(Shape.bands, Team::kSize); ++slot) {
      if (fragment.map.has(slot))
        fragment.values[slot] = band(fragment.map.position(slot), [&](int bin) { return row[bin]; });
    }
    return fragment;
  }

  // On bins in global memory, a band a thread.
  SPECTRAL_INLINE void run_alone(const Byte* bins, const Launch& launch) const {
    const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
    if (thread / Shape.bands >= launch.rows) return;
    const auto* const row =
        reinterpret_cast<const decltype(bin_of<Shape.input>())*>(bins) + Int64{thread / Shape.bands} * Shape.bins;
    reinterpret_cast<float*>(launch.output)[thread] =
        band(thread % Shape.bands, [&](int bin) { return unit_to_power(Shape.input, row[bin]); });
  }
};

}  // namespace spectral
