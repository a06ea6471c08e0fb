// The search for the strongest peak of a row in shared memory. Each lane considers its keys from the highest down, for
// as long as they could beat the team's best offer, which as a rule is once.
#pragma once

#include "steps/peaks/keys.cuh"

namespace spectral {

template <class Ranks>
SPECTRAL_INLINE void search_one(Ranks& ranking) {
  const auto share = keys_of(ranking);
  static_assert(share.kSlots <= kSlotMask + 1);
  const float threshold = ranking.row.values.threshold_power;
  unsigned key = next_key(share.keys, 0);
  bool is_finite = true;
  float best = 0;
  unsigned level_key = 0;  // Of the first maximum that was level with a neighbour.
  const auto could_win = [&](unsigned own) {
    return is_finite & (own >= __float_as_uint(greater(best, threshold)) - kRiseSlack);
  };
  while (ranking.team.any(could_win(key))) {
    if (could_win(key)) {
      const int position = share.position(ranking.team.lane, key & kSlotMask);
      ranking.consider(position);
      if (!(ranking.row.power(position) <= kMaxPower)) ranking.offer.power = not_a_number();
      if (ranking.level_at != ranking.kNone) level_key = greater(level_key, key);
      key = next_key(share.keys, key);
    }
    best = ranking.highest(ranking.offer.power);
    is_finite = best <= kMaxPower;
  }
  if (!could_win(level_key)) ranking.level_at = ranking.kNone;
  ranking.take(is_finite & (best > 0), best);
  ranking.clear_unused();
}

}  // namespace spectral
