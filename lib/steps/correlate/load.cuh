// Reads two spectra, and gives their cross spectrum.
#pragma once

#include "cuda/fragment.cuh"
#include "cuda/survey.cuh"
#include "steps/correlate/cross.h"

namespace spectral {

template <const CrossShape& Shape>
struct CrossLoad {
  using Args = CrossArgs;
  static constexpr bool kLoadsBins = true;
  static constexpr int kWidth = Shape.bins.width;
  static constexpr int kBins = row_bins(Shape.bins);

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

  // A row's summary is its scale.
  template <TeamShape Threads>
  static SPECTRAL_INLINE void survey(const Args& args, const Launch& launch) {
    const Team<Threads> team(launch.rows);
    if (team.is_idle(launch.rows)) return;
    const CrossPair pair = cross_pair(Shape, args, launch.first_row + team.row);
    const auto energies = [&](int at) {
      const CrossBin bin = cross_bin(Shape, args, pair, at, at % kWidth);
      return Complex<float>{bin.own, bin.reference};
    };
    summarize<kBins>(team, launch, energies, [](double2 sums) {
      return Complex<float>{cross_scale(sums.x, sums.y), 0};
    });
  }

  // To global memory, a bin a thread.
  static SPECTRAL_INLINE void run_alone(const Args& args, const Launch& launch) {
    const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
    const unsigned row = thread / kBins;
    if (row >= launch.rows) return;
    const CrossBin bin = cross_bin(Shape, args, cross_pair(Shape, args, launch.first_row + row), thread % kBins, 0);
    reinterpret_cast<Complex<float>*>(launch.output)[thread] =
        weigh_cross(Shape, bin.product, needs_energies(Shape) ? launch.summaries[row].re : 1);
  }
};

}  // namespace spectral
