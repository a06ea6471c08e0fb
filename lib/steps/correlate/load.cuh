// Reads two spectra, and gives their cross spectrum.
#pragma once

#include "cuda/fragment.cuh"
#include "steps/correlate/cross.h"

namespace spectral {

template <const CrossShape& Shape>
struct CrossLoad {
  using Args = CrossArgs;
  static constexpr bool kLoadsBins = true;
  static constexpr int kWidth = Shape.bins.width;

  template <class Team>
  static SPECTRAL_INLINE auto load_bins(const Team& team, const Args& args, const Launch& launch, int row) {
    using Map = DenseMap<Team, kWidth, Shape.bins.transform.height>;
    Fragment<Complex<float>, Map> fragment{{team}};
    const CrossPair pair = cross_pair(Shape, args, launch.first_row + row);
    float own = 0;
    float reference = 0;
    SPECTRAL_UNROLL
    for (int slot = 0; slot < Map::kSlots; ++slot) {
      if (!fragment.map.has(slot)) continue;
      const CrossBin bin = cross_bin(Shape, args, pair, fragment.map.position(slot),
                                     fragment.map.position(slot) - fragment.map.line(slot) * kWidth);
      fragment.values[slot] = bin.product;
      own += bin.own;
      reference += bin.reference;
    }
    const float scale = cross_scale(team.sum(own), team.sum(reference));
    SPECTRAL_UNROLL
    for (int slot = 0; slot < Map::kSlots; ++slot)
      fragment.values[slot] = weigh_cross(Shape, fragment.values[slot], scale);
    return fragment;
  }

  // To global memory, for cuFFT.
  template <TeamShape Threads>
  static SPECTRAL_INLINE void run_alone(const Args& args, const Launch& launch) {
    constexpr int kBins = row_bins(Shape.bins);
    const Team<Threads> team(launch.rows);
    if (team.is_idle(launch.rows)) return;
    const CrossPair pair = cross_pair(Shape, args, launch.first_row + team.row);
    double own = 0;
    double reference = 0;
    for (int at = team.lane; at < kBins; at += Threads.size) {
      const CrossBin bin = cross_bin(Shape, args, pair, at, at % kWidth);
      own += bin.own;
      reference += bin.reference;
    }
    const float scale = cross_scale(team.sum(own), team.sum(reference));
    Complex<float>* const out = reinterpret_cast<Complex<float>*>(launch.output) + Int64{team.row} * kBins;
    for (int at = team.lane; at < kBins && team.has_row; at += Threads.size)
      out[at] = weigh_cross(Shape, cross_bin(Shape, args, pair, at, 0).product, scale);
  }
};

}  // namespace spectral
