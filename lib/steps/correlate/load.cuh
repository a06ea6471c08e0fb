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
    float total = 0;
    SPECTRAL_UNROLL
    for (int slot = 0; slot < Map::kSlots; ++slot) {
      const int y = fragment.map.line(slot);
      const int x = fragment.map.position(slot) - y * kWidth;
      fragment.values[slot] = weigh_cross(Shape, args, fragment.values[slot], scale, x, y);
      if (fragment.map.has(slot)) total += share_of_height(Shape, fragment.values[slot], x);
    }
    if constexpr (needs_total(Shape)) {
      total = team.sum(total);
      SPECTRAL_UNROLL
      for (int slot = 0; slot < Map::kSlots; ++slot) fragment.values[slot] = over_total(fragment.values[slot], total);
    }
    return fragment;
  }

  static SPECTRAL_INLINE Complex<float> weighed(const Args& args, const CrossPair& pair, int at, float scale) {
    return weigh_cross(Shape, args, cross_bin(Shape, args, pair, at, 0).product, scale, at % kWidth, at / kWidth);
  }

  // A row's summary is its scale, and after a second round also its total.
  template <int Round, TeamShape Threads>
  static SPECTRAL_INLINE void survey(const Args& args, const Launch& launch) {
    const Team<Threads> team(launch.rows);
    if (team.is_idle(launch.rows)) return;
    const CrossPair pair = cross_pair(Shape, args, launch.first_row + team.row);
    if constexpr (Round == 1) {
      const float scale = launch.summaries[team.row].re;
      const auto share = [&](int at) {
        return Complex<float>{share_of_height(Shape, weighed(args, pair, at, scale), at % kWidth), 0};
      };
      return summarize<kBins>(team, launch, share, [&](double2 sums) {
        return Complex<float>{scale, static_cast<float>(sums.x)};
      });
    }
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
    const Complex<float> summary = needs_energies(Shape) ? launch.summaries[row] : Complex<float>{1, 1};
    const Complex<float> bin =
        weighed(args, cross_pair(Shape, args, launch.first_row + row), thread % kBins, summary.re);
    reinterpret_cast<Complex<float>*>(launch.output)[thread] = needs_total(Shape) ? over_total(bin, summary.im) : bin;
  }
};

}  // namespace spectral
