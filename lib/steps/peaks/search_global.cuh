// The peak search that takes any row, plateaus and all. Lanes look only at bins that could give a peak of some level,
// which starts at the highest bin and is lowered while anything under it could still win.
#pragma once

#include "steps/peaks/ranking.cuh"

namespace spectral {

// A lane's share of a row: every kLanes-th bin, with zero for the power of one that cannot be a peak.
template <class Ranks>
struct GlobalShare {
  static constexpr int kBins = row_bins(Ranks::kShape.bins);
  static constexpr int kLanes = Ranks::kLanes;
  Ranks& ranking;

  SPECTRAL_INLINE float power(int position) const {
    const float value = ranking.row.power(position);
    return ranking.rules().is_ignored_dc(position) || !ranking.rules().is_near_band(position) ? value * 0 : value;
  }

  // The team's highest power whose bits are under `ceiling`.
  SPECTRAL_INLINE float highest_under(Bits64 ceiling) const {
    unsigned top = 0;
#pragma unroll 8
    for (int position = ranking.team.lane; position < kBins; position += kLanes) {
      const unsigned bits = __float_as_uint(power(position));
      top = bits < ceiling ? greater(top, bits) : top;
    }
    return ranking.highest(__uint_as_float(top));
  }

  static SPECTRAL_INLINE float first_level(float top) { return top; }

  SPECTRAL_INLINE float next_level(bool is_unsure, float level, float best) const {
    if (!ranking.team.any(is_unsure && best == 0)) return best;
    const float floor = level * ranking.row.values.least_share;
    const float under = highest_under(__float_as_uint(floor));
    return best == 0 ? lesser(under, floor / 4) : best;
  }

  // Gathers bits first, so that the lanes look at their few candidates at the same time.
  SPECTRAL_INLINE void offer_from(bool is_stale, float level) const {
    if (!is_stale) return;
    ranking.offer = {};
    const float floor = level * ranking.row.values.least_share;
    for (int first = ranking.team.lane; first < kBins; first += 16 * kLanes) {
      unsigned bits = 0;
      SPECTRAL_UNROLL
      for (int index = 0; index < 16; ++index) {
        const int position = first + index * kLanes;
        bits |= (position < kBins) & (ranking.row.power(lesser(position, kBins - 1)) >= floor) ? 1U << index : 0;
      }
      for (; bits != 0; bits &= bits - 1) {
        const int position = first + (__ffs(bits) - 1) * kLanes;
        if (ranking.rules().may_reach_band(position)) ranking.consider(position);
      }
    }
  }
};

template <class Ranks, class Share>
SPECTRAL_INLINE void search_global(Ranks& ranking, const Share& share) {
  const float lowest = ranking.row.values.threshold_power;
  const float top = share.highest_under(~Bits64{0});
  bool searching = ranking.found < Ranks::kMost && top >= lowest * ranking.row.values.least_share && top <= kMaxPower;
  float level = greater(share.first_level(top), lowest);
  bool stale = searching;  // Whether this lane must look for its offer again.
  while (ranking.team.any(searching)) {
    share.offer_from(stale, level);
    const float best = ranking.highest(ranking.offer.power);
    const bool unsure = searching && level > lowest && best < level;
    if (ranking.team.any_team(unsure)) {
      const float lower = share.next_level(unsure, level, best);
      if (unsure) level = greater(lower, lowest);
    }
    const bool takes = searching && !unsure && best > 0;
    const bool ruled_out = ranking.take(takes, best);
    searching = unsure || (takes && ranking.found < Ranks::kMost);
    stale = searching && (unsure || ruled_out);
  }
  ranking.clear_unused();
}

}  // namespace spectral
