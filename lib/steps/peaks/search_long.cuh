// The peak search in a long row. A survey notes for each segment a power that none of its peaks exceeds, so that the
// row's one team has few segments to look at.
#pragma once

#include "steps/peaks/ranking.cuh"
#include "steps/peaks/segments.cuh"

namespace spectral {

template <const PeakShape& Shape>
using PeakSegments = Segments<float, row_bins(Shape.bins), strip_pitch(Shape)>;

constexpr float kBoundMargin = 1.001F;

// The bits of the highest power that a peak in a strip could have. They are above kMaxPower's if a bin's are.
template <const PeakShape& Shape>
SPECTRAL_INLINE unsigned strip_bound(const PeakRow<Shape>& row, int strip) {
  constexpr int kBins = row_bins(Shape.bins);
  constexpr int kPitch = strip_pitch(Shape);
  constexpr int kRim = Shape.dimensions - 1;
  const PeakRules<PeakRow<Shape>> rules{Shape, row.values, row};
  const int column = strip % kPitch;
  const float most_rise = kBoundMargin / row.values.least_share;
  // A bin on the rim counts as rising all that it can, so it does not matter which of its neighbours are left out.
  const auto read_line = [&](int position, float(&line)[3]) {
    SPECTRAL_UNROLL
    for (int dx = -1; dx <= 1; ++dx) {
      const bool is_kept = static_cast<unsigned>(position + dx) < kBins &&
                           (kRim == 0 || dx == 0 || static_cast<unsigned>(column + dx) < kPitch);
      line[dx + 1] = is_kept ? row.power(position + dx) : 0;
    }
  };
  float lines[kSegmentSide + 2][3] = {};
  if (kRim > 0) read_line(strip - kPitch, lines[0]), read_line(strip, lines[1]);
  unsigned highest = 0;
  SPECTRAL_UNROLL
  for (int y = 1; y <= kSegmentSide; ++y) {
    const int position = strip + (y - 1) * kPitch;
    read_line(position + kRim * kPitch, lines[y + kRim]);
    const float power = lines[y][1];
    float around = fmaxf(lines[y][0], lines[y][2]);
    SPECTRAL_UNROLL
    for (int x = 0; x < 3 * kRim; ++x) around = fmaxf(around, fmaxf(lines[y - 1][x], lines[y + 1][x]));
    const float inverse = quick_reciprocal(power);
    float offset = 0;
    float rise = rules.fit_parabola(lines[y][0] * inverse, lines[y][2] * inverse, offset);
    if (kRim > 0) rise += rules.fit_parabola(lines[y - 1][1] * inverse, lines[y + 1][1] * inverse, offset);
    const bool is_on_rim =
        kRim == 0 ? (position == 0) | (position == kBins - 1)
                  : (column == 0) | (column == kPitch - 1) | (position < kPitch) | (position >= kBins - kPitch);
    const bool is_level = around >= power * (1 - kLevelShare);
    const bool counts = (power >= around) & (is_level | is_on_rim | rules.is_near_band(position)) &
                        (!is_level | (power > row.values.plateau_floor));
    const float bound = fminf(power * (is_level | is_on_rim ? most_rise : kBoundMargin * quick_exp2(rise)), kMaxPower);
    highest = max(highest, __float_as_uint(power <= kMaxPower ? (counts ? bound : 0) : power));
  }
  return highest;
}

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
