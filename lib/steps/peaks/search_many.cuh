// The search for several peaks of a row in shared memory. The team queues its highest keys, shares their peaks out
// among its lanes, and sorts those that no other key could beat. As a rule, one such batch is enough.
#pragma once

#include "steps/peaks/keys.cuh"
#include "steps/peaks/workspace.h"

namespace spectral {

template <class Ranks>
class BatchSearch {
 public:
  // `room` has batch_values() values.
  SPECTRAL_INLINE BatchSearch(Ranks& ranking, Complex<float>* room)
      : ranking_(ranking), share_(keys_of(ranking)), batch_(*reinterpret_cast<Batch*>(room)) {}

  // False if it has given up, as on a row that is flat or not finite.
  SPECTRAL_INLINE bool run() {
    static_assert(sizeof(Batch) <= 8 * batch_values(Ranks::kShape) && Keys::kSlots <= kSlotMask + 1);
    const auto& team = ranking_.team;
    const unsigned lowest = __float_as_uint(ranking_.row.values.threshold_power) - kRiseSlack;
    bool searching = true;
    bool is_stuck = false;
    if (team.lane == 0) batch_.queued[0] = 0;
    for (int side = 0, waiting = 0; team.any_team(searching); side = 1 - side) {
      const unsigned top = team.max(next_key(share_.keys, 0));
      const Cut cut = choose_cut(searching, top, lowest, kRoom - waiting);
      is_stuck |= searching & ((top >= kHugeKey) | ((cut.count == 0) & (cut.floor > lowest)));
      searching &= !is_stuck;
      if (team.lane == 0) batch_.queued[1 - side] = batch_.settled = 0;
      team.sync();
      if (searching) queue(side, cut);
      team.sync();
      evaluate(side, searching ? waiting + cut.count : 0, cut.floor > lowest ? settling_power(cut.floor) : 0);
      team.sync();
      waiting = batch_.queued[1 - side];
      take(batch_.queue[side], batch_.settled);
      searching &= (ranking_.found < Ranks::kMost) & (cut.floor > lowest);
    }
    ranking_.clear_unused();
    return !is_stuck;
  }

 private:
  using Keys = decltype(keys_of(*static_cast<Ranks*>(nullptr)));
  static constexpr int kLanes = Ranks::kLanes;
  static constexpr int kRoom = batch_room(Ranks::kShape);
  static constexpr unsigned kOctave = 1 << 23;
  static constexpr unsigned kHugeKey = 0x7e000000;

  struct Batch {
    Bits64 ranks[kRoom];  // Of the settled peaks: the power above the complement of the position.
    Complex<float> places[kRoom];
    int queue[2][kRoom];  // Lanes above slots. Peaks that are not yet settled wait on the other side.
    int queued[2];
    int settled;
  };

  // The keys from `floor` up.
  struct Cut {
    unsigned floor;
    int count = 0;
    int own = 0;
  };

  // No peak whose key is under `floor` has this power. Each of a key's three logarithms is at most 0.087 too low.
  static SPECTRAL_INLINE float settling_power(unsigned floor) {
    return quick_exp2(static_cast<float>(floor >> 8) * 0x1p-15F - (127 - 0.11F));
  }

  // Looks for a cut that nearly fills `room`, in ever longer steps and then by halves.
  SPECTRAL_INLINE Cut choose_cut(bool searching, unsigned top, unsigned lowest, int room) const {
    constexpr bool kHoldsAll = sizeof share_.keys / 4 * kLanes <= kRoom;
    Cut cut{top + 1};
    unsigned too_low = 0;
    unsigned step = kHoldsAll ? top : kOctave + kOctave / 4;
    do {
      const unsigned floor =
          too_low != 0 ? (cut.floor + too_low) / 2 : greater(cut.floor - lesser(step, cut.floor), lowest);
      int own = 0;
      SPECTRAL_UNROLL
      for (const unsigned key : share_.keys) own += key >= floor ? 1 : 0;
      const int count = ranking_.team.count(own);
      if (searching & (count <= room)) cut = {floor, count, own};
      if (count > room) too_low = floor;
      step = 6 * count < room ? 2 * step : kOctave / 2;
      searching &= (8 * cut.count < 5 * room) & (cut.floor > lowest) & (cut.floor - too_low > kSlotMask);
    } while (ranking_.team.any_team(searching));
    return cut;
  }

  SPECTRAL_INLINE void queue(int side, const Cut& cut) {
    if (cut.own == 0) return;
    int* next = batch_.queue[side] + atomicAdd(&batch_.queued[side], cut.own);
    SPECTRAL_UNROLL
    for (unsigned& key : share_.keys) {
      if (key < cut.floor) continue;
      *next++ = __byte_perm(key, ranking_.team.lane, 0x6540);
      key = 0;
    }
  }

  SPECTRAL_INLINE void evaluate(int side, int count, float settling) {
#pragma unroll 1
    for (int at = ranking_.team.lane; at < count; at += kLanes) {
      const int entry = batch_.queue[side][at];
      const Candidate peak = ranking_.candidate(Keys::position(entry >> 8, entry & kSlotMask));
      if (!(peak.power > 0)) continue;
      if (peak.power < settling) {
        batch_.queue[1 - side][atomicAdd(&batch_.queued[1 - side], 1)] = entry;
      } else if (ranking_.rules().stands_out(peak, ranking_.highland)) {
        const int index = atomicAdd(&batch_.settled, 1);
        batch_.ranks[index] = Bits64{__float_as_uint(peak.power)} << 32 | static_cast<unsigned>(~peak.position);
        batch_.places[index] = {peak.mirrored ? -peak.x : peak.x, peak.y};
      }
    }
  }

  // Writes the settled peaks as the next ranks. `order` is free to use.
  SPECTRAL_INLINE void take(int* order, int count) {
    const auto& team = ranking_.team;
#pragma unroll 1
    for (int index = team.lane; index < count; index += kLanes) {
      const Bits64 own = batch_.ranks[index];
      int rank = 0;
#pragma unroll 4
      for (int other = 0; other < count; ++other) rank += batch_.ranks[other] > own ? 1 : 0;
      order[rank] = index;
    }
    team.sync();
    if (team.any_team(ranking_.row.values.min_distance > 1)) count = keep_apart(order, count);
    count = lesser(count, Ranks::kMost - ranking_.found);
#pragma unroll 1
    for (int rank = team.lane; rank < count; rank += kLanes) {
      const Bits64 own = batch_.ranks[order[rank]];
      const Complex<float> place = batch_.places[order[rank]];
      const bool is_mirrored = Ranks::kShape.dimensions == 2 && place.re < 0;
      ranking_.write(ranking_.found + rank, {__uint_as_float(own >> 32), ~static_cast<int>(own),
                                             is_mirrored ? -place.re : place.re, place.im, is_mirrored});
    }
    ranking_.found += count;
  }

  // Leaves in `order` only the peaks that are clear of stronger ones, and returns their number.
  SPECTRAL_INLINE int keep_apart(int* order, int count) const {
    const auto& team = ranking_.team;
    int kept = 0;
    for (int rank = 0;; ++rank) {
      const int found = ranking_.found + kept;
      const bool has_peak = (rank < count) & (found < Ranks::kMost);
      if (!team.any_team(has_peak)) return kept;
      const int index = has_peak ? order[rank] : 0;
      const int position = has_peak ? ~static_cast<int>(batch_.ranks[index]) : 0;
      bool is_close = !has_peak;
#pragma unroll 1
      for (int other = team.lane; other < found; other += kLanes)
        is_close |= ranking_.rules().are_too_close(position, ranking_.taken[other]);
      const bool is_clear = team.max(is_close) == 0;
      team.sync();
      if (is_clear && team.lane == 0) order[kept] = index, ranking_.taken[found] = position;
      kept += is_clear ? 1 : 0;
      team.sync();
    }
  }

  Ranks& ranking_;
  Keys share_;
  Batch& batch_;
};

}  // namespace spectral
