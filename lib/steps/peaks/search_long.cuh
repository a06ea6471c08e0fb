// The peak search in a long row. A survey notes for each segment a power that none of its peaks exceeds, so that the
// row's one team has few segments to look at.
#pragma once

#include "steps/peaks/ranking.cuh"
#include "steps/peaks/segments.cuh"

namespace spectral {

template <const PeakShape& Shape>
using PeakSegments = Segments<float, row_bins(Shape.bins), strip_pitch(Shape)>;

constexpr float kBoundMargin = 1.001F;

// A warp's segment, with a key for each maximum: its rise_bound(). A bin whose neighbour the warp lacks stands in for
// that itself, and so counts as level, like a plateau, which may rise all that a peak can.
template <const PeakShape& Shape>
class SegmentKeys {
 public:
  SPECTRAL_INLINE SegmentKeys(const PeakRow<Shape>& row, int strip) : row_(row), strip_(strip) {
    const int lane = threadIdx.x % 32;
    const int left = lane == 0 || strip % kPitch == 0 ? lane : lane - 1;
    const int right = lane == 31 || strip % kPitch == kPitch - 1 ? lane : lane + 1;
    unsigned powers[kSegmentSide + 2];
    SPECTRAL_UNROLL
    for (int y = -kRim; y < kSegmentSide + kRim; ++y) powers[y + 1] = __float_as_uint(row.power(position(y)));
    SPECTRAL_UNROLL
    for (int y = 0; y < kSegmentSide; ++y) {
      const unsigned own = powers[y + 1];
      const unsigned before = __shfl_sync(~0U, own, left);
      const unsigned after = __shfl_sync(~0U, own, right);
      unsigned around = max(before, after);
      unsigned spread = __usad(before, after, 0);
      if constexpr (kRim > 0) {
        const unsigned upright = max(powers[y], powers[y + 2]);
        around = max(max(around, upright), max(__shfl_sync(~0U, upright, left), __shfl_sync(~0U, upright, right)));
        spread = __usad(powers[y], powers[y + 2], spread);
      }
      const bool counts = own >= around && (y > 0 || own > __float_as_uint(kMaxPower) || !rules().is_ignored_dc(strip));
      keys_[y] = counts ? rise_bound(own, own - around <= kLevelBits ? kMostSpread : min(spread, kMostSpread)) : 0;
      top_ = max(top_, counts ? own : 0);
    }
    top_ = highest_in_warp(top_);
  }

  // A power that no peak of the segment exceeds, and as a rule its highest has. It is above kMaxPower if a bin is.
  SPECTRAL_INLINE float note() const {
    const float top = __uint_as_float(top_);
    if (!(top <= kMaxPower)) return top;
    const bool is_in_band =
        __all_sync(~0U, rules().is_near_band(position(0)) && rules().is_near_band(position(kSegmentSide - 1)));
    float highest = is_in_band && top > row_.values.plateau_floor ? top : 0;
    const unsigned floor = __float_as_uint(greater(highest, row_.values.threshold_power)) - kRiseSlack;
    unsigned wanted = 0;
    SPECTRAL_UNROLL
    for (int y = 0; y < kSegmentSide; ++y) wanted |= keys_[y] >= floor ? 1U << y : 0;
    for (; wanted != 0; wanted &= wanted - 1) {
      const int at = position(__ffs(wanted) - 1);
      if (!is_in_band && !rules().may_reach_band(at)) continue;
      const Candidate peak = rules().template candidate<false>(at);
      highest = greater(highest, peak.is_plateau ? row_.power(at) / row_.values.least_share : peak.power);
    }
    return highest_in_warp(fminf(highest * kBoundMargin, kMaxPower));
  }

 private:
  static constexpr int kBins = row_bins(Shape.bins);
  static constexpr int kPitch = strip_pitch(Shape);
  static constexpr int kRim = Shape.dimensions - 1;
  static constexpr auto kLevelBits = static_cast<unsigned>(1.1F * kLevelShare * (1 << 24));
  static constexpr unsigned kMostSpread = 7U * Shape.dimensions << 23;  // 20 dB an axis.

  SPECTRAL_INLINE PeakRules<PeakRow<Shape>> rules() const { return {Shape, row_.values, row_}; }

  // Past an end of the row, the last bin repeats.
  SPECTRAL_INLINE int position(int y) const {
    const int column = kRim > 0 ? strip_ % kPitch : 0;
    return lesser(y < 0 ? greater(strip_ - kPitch, column) : strip_ + y * kPitch,
                  kBins - (kRim > 0 ? kPitch : 1) + column);
  }

  const PeakRow<Shape> row_;
  int strip_;
  unsigned keys_[kSegmentSide];
  unsigned top_ = 0;
};

// For search_global().
template <const PeakShape& Shape, class Ranks>
struct SurveyedShare {
  Ranks& ranking;
  const PeakSegments<Shape> segments;

  // The team's highest note whose bits are under `ceiling`.
  SPECTRAL_INLINE float highest_under(Bits64 ceiling) const {
    unsigned top = 0;
#pragma unroll 4
    for (int segment = ranking.team.lane; segment < segments.kCount; segment += Ranks::kLanes) {
      const unsigned bits = __float_as_uint(segments.notes[segment]);
      top = bits < ceiling ? greater(top, bits) : top;
    }
    return ranking.highest(__uint_as_float(top));
  }

  // Just under the highest peak, as a rule.
  SPECTRAL_INLINE float first_level(float top) const { return top / (kBoundMargin * kBoundMargin); }

  // Steps are short, as the segments that are known say little of the others.
  SPECTRAL_INLINE float next_level(bool /*is_unsure*/, float level, float best) const {
    return greater(best, lesser(first_level(highest_under(__float_as_uint(level))), 0.85F * level));
  }

  SPECTRAL_INLINE void offer_from(bool is_stale, float level) const {
    if (!__any_sync(~0U, is_stale)) return;
    ranking.offer = {};
    const float floor = level * ranking.row.values.least_share;
    segments.visit(
        ranking.team, [&](float note) { return note >= level; },
        [&](int position) { return ranking.row.power(position) >= floor; },
        [&](int position) {
          if (ranking.rules().may_reach_band(position)) ranking.consider(position);
        });
  }
};

}  // namespace spectral
