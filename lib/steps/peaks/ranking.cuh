// How a team ranks a row's peaks: each lane offers the best that it knows of, and the team takes the best offer.
#pragma once

#include "cuda/team.cuh"
#include "steps/peaks/rules.h"

namespace spectral {

// A row of bins in shared or global memory.
template <const PeakShape& Shape>
struct PeakRow {
  static constexpr Output kUnit = Shape.bins.output;
  using Value = decltype(bin_of<kUnit>());

  const Value* bins;
  const PeakValues& values;

  SPECTRAL_INLINE float power_of(Value bin, int position) const {
    const bool is_apart = Shape.bins.one_sided && is_self_conjugate(Shape.bins, position);
    if constexpr (kUnit == Output::complex) {
      return fmaf(bin.re, bin.re, bin.im * bin.im) * (is_apart ? values.self_conjugate_power : 1);
    } else {
      return fabsf(unit_to_power(kUnit, bin)) * (is_apart ? self_conjugate_factor(kUnit, bin, values) : 1);
    }
  }
  SPECTRAL_INLINE float power(int position) const { return power_of(bins[position], position); }
  SPECTRAL_INLINE float phase(int position) const {
    if constexpr (kUnit == Output::complex) return quick_atan2(bins[position].im, bins[position].re);
    return 0;
  }
};

template <const PeakShape& Shape, class Team, bool WalksPlateaus = true>
struct Ranking {
  static constexpr PeakShape kShape = Shape;
  static constexpr int kLanes = Team::kSize;
  static constexpr int kMost = most_peaks(Shape);
  static constexpr int kSlotFloats = slot_floats(Shape);

  const Team& team;
  const PeakRow<Shape> row;
  int* const taken;  // Has room for kMost positions.
  float* const slots;
  int found = 0;
  Candidate offer;
  Highland highland;
  // Unless it `WalksPlateaus`: the maximum that this lane has found to be level with a neighbour.
  enum : int { kNone = -1, kSeveral = -2 };
  int level_at = kNone;
  int refuted = kNone;  // Such a maximum that is known to be no peak.

  SPECTRAL_INLINE Ranking(const Team& team, const PeakRow<Shape>& row, int* taken, const Launch& launch)
      : team(team),
        row(row),
        taken(taken),
        slots(reinterpret_cast<float*>(launch.output) + Int64{team.row} * Shape.max_peaks * kSlotFloats) {}

  SPECTRAL_INLINE PeakRules<PeakRow<Shape>> rules() const { return {Shape, row.values, row}; }

  // Powers are not negative, so their bits are in the same order, with infinity and NaN on top.
  SPECTRAL_INLINE float highest(float power) const { return __uint_as_float(team.max(__float_as_uint(power))); }

  SPECTRAL_INLINE Candidate candidate(int position) {
    Candidate peak = rules().template candidate<WalksPlateaus>(position);
    if (!WalksPlateaus && peak.is_plateau) {
      if (position == refuted) return {};
      level_at = level_at == kNone || level_at == position ? position : kSeveral;
      peak.is_plateau = false;
    }
    return peak;
  }

  // Makes the peak that `position` stands for this lane's offer if it is better.
  SPECTRAL_INLINE void consider(int position) {
    const Candidate peak = candidate(position);
    if (!peak.outranks(offer)) return;
    for (int rank = 0; kMost > 1 && rank < found; ++rank) {
      if (rules().are_too_close(peak.position, taken[rank])) return;
    }
    if (rules().stands_out(peak, highland)) offer = peak;
  }

  SPECTRAL_INLINE void store(int rank, const float (&slot)[5]) const {
    if constexpr (kSlotFloats == 4) {
      reinterpret_cast<float4*>(slots)[rank] = make_float4(slot[0], slot[1], slot[2], slot[3]);
    } else {
      SPECTRAL_UNROLL
      for (int at = 0; at < kSlotFloats; ++at) slots[rank * kSlotFloats + at] = slot[at];
    }
  }

  SPECTRAL_INLINE void write(int rank, const Candidate& peak) const {
    float slot[5];
    rules().describe(peak, slot);
    if (team.has_row) store(rank, slot);
  }

  // If so for any lane, the team's ranks are void.
  SPECTRAL_INLINE bool may_have_met_plateau() const {
    return level_at == kSeveral || (level_at != kNone && rules().needs_walk(level_at));
  }

  // If `takes`, writes the offer of power `best` as the next rank. True if that rules out this lane's offer.
  // All teams that sync together call this.
  SPECTRAL_INLINE bool take(bool takes, float best) {
    const int winner = ~team.max(offer.power == best ? ~offer.position : 0);
    if (takes && offer.power == best && offer.position == winner) write(found, offer);
    // Several lanes may have come to the same point of a plateau.
    if (kMost > 1 && takes && team.lane == 0) taken[found] = winner;
    found += takes ? 1 : 0;
    if constexpr (kMost == 1) return false;
    team.sync();
    return takes && offer.power > 0 && rules().are_too_close(offer.position, winner);
  }

  SPECTRAL_INLINE void clear_unused() const {
    const float unused = not_a_number();
#pragma unroll 1
    for (int rank = found + team.lane; team.has_row && rank < Shape.max_peaks; rank += kLanes) {
      store(rank, {unused, unused, unused, unused, unused});
    }
  }
};

}  // namespace spectral
