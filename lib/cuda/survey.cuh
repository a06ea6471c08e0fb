// A survey reads each row before a kernel that needs something of all of it, such as its mean.
#pragma once

#include "cuda/team.cuh"

namespace spectral {

// Sums both parts of term(at) over a row of `Length`, and makes finish(sums) the row's summary. If teams share the
// row, the last of them to end adds up their notes, in a fixed order.
template <int Length, class Team, class Term, class Finish>
SPECTRAL_INLINE void summarize(const Team& team, const Launch& launch, const Term& term, const Finish& finish) {
  constexpr int kEach = round_up(divide_up(Length, greater(Team::kParts, 1)), Team::kSize);
  double2 sums = make_double2(0, 0);
#pragma unroll 4
  for (int at = team.part * kEach + team.lane; at < lesser((team.part + 1) * kEach, Length); at += Team::kSize) {
    const Complex<float> value = term(at);
    sums = make_double2(sums.x + value.re, sums.y + value.im);
  }
  sums = make_double2(team.sum(sums.x), team.sum(sums.y));
  if constexpr (Team::kParts > 1) {
    static_assert(Team::kParts <= Team::kSize);
    double2* const notes = reinterpret_cast<double2*>(launch.notes) + Int64{team.row} * (Team::kParts + 1);
    bool is_last = false;
    if (team.lane == 0) {
      notes[team.part] = sums;
      __threadfence();
      // The count wraps, and so is zero again for the next launch.
      is_last = atomicInc(reinterpret_cast<unsigned*>(notes + Team::kParts), Team::kParts - 1) == Team::kParts - 1;
      __threadfence();
    }
    if (!team.any(is_last)) return;
    sums = team.lane < Team::kParts ? __ldcg(notes + team.lane) : make_double2(0, 0);
    sums = make_double2(team.sum(sums.x), team.sum(sums.y));
  }
  if (team.lane == 0 && team.has_row) launch.summaries[team.row] = finish(sums);
}

}  // namespace spectral
