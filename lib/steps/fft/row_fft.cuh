// The 1-D transform of a row that one team holds, as one line.
#pragma once

#include "core/transform_shape.h"
#include "cuda/fragment.cuh"
#include "steps/fft/line_fft.cuh"

namespace spectral {

template <TransformShape Shape, TeamShape Threading, LinePlan Plan>
class RowFft {
 public:
  using Threads = Team<Threading>;

  template <class Load>
  static SPECTRAL_INLINE auto run(const Threads& team, const Load& load, const Launch& launch) {
    constexpr int kFloats = Shape.iq || kPacked ? 2 : 1;
    Point points[Line::In::kCount];
    load.template fill<kFloats, typename Line::In>(team, points);
    Fragment<Point, WholeMap> whole{{team}};
    Line::template run<Load::kFirst / kFloats, divide_up(Load::kLast, kFloats)>(team, team, points, whole.values,
                                                                                launch.twiddles);
    if constexpr (kPacked) {
      return split(team, whole.values, launch.twiddles + Line::kTableLength);
    } else {
      return whole;
    }
  }

 private:
  using Line = LineFft<Plan>;
  using Last = typename Line::Out;
  static constexpr int kPoints = Plan.points;
  static constexpr bool kPacked = is_packed(Shape);

  struct WholeMap {
    static constexpr int kSlots = Last::kCount;
    static constexpr int kLength = Plan.outputs;
    static constexpr bool kInOrder = true;
    const Threads& team;

    SPECTRAL_INLINE bool has(int slot) const { return team.lane_in(0, Last::lanes(slot)); }
    SPECTRAL_INLINE int position(int slot) const { return Last::first(slot) + team.lane; }
    static constexpr int line(int /*slot*/) { return 0; }
  };

  // Even slots hold bins k up to the middle, and odd slots bins kPoints - k.
  struct SplitMap {
    static constexpr int kPairs = kPoints / 2 / Last::kButterflies + 1;  // In each round.
    static constexpr int kSlots = 2 * kPairs * Last::kRounds;
    static constexpr int kLength = kPoints + 1;
    static constexpr bool kInOrder = true;
    const Threads& team;

    static constexpr int source(int slot) { return slot / 2 / kPairs * Last::kRadix + slot / 2 % kPairs; }
    SPECTRAL_INLINE bool has(int slot) const {
      const int most = (kPoints - slot % 2) / 2;
      return team.lane_in(0, lesser(Last::lanes(source(slot)), most + 1 - Last::first(source(slot))));
    }
    SPECTRAL_INLINE int position(int slot) const {
      const int k = Last::first(source(slot)) + team.lane;
      return slot % 2 == 0 ? k : kPoints - k;
    }
    static constexpr int line(int /*slot*/) { return 0; }
  };

  static SPECTRAL_INLINE auto split(const Threads& team, const Point (&points)[Last::kCount], const Point* half_roots) {
    team.sync();
    SPECTRAL_UNROLL
    for (int slot = 0; slot < Last::kCount; ++slot) {
      const int first = Last::first(slot);
      if (team.lane_in(kPoints / 2 - first, Last::lanes(slot))) team.scratch[first + team.lane] = points[slot];
    }
    if (team.lane == 0) team.scratch[kPoints] = points[0];
    team.sync();
    Fragment<Point, SplitMap> fragment{{team}};
    SPECTRAL_UNROLL
    for (int slot = 0; slot < SplitMap::kSlots; slot += 2) {
      const int source = SplitMap::source(slot);
      const int input = source % Last::kRadix;
      Point low = points[source];
      if (2 * input * Last::kButterflies == kPoints) {
        fragment.values[slot] = fragment.values[slot + 1] = conjugate(low);
        continue;
      }
      const int k = fragment.map.has(slot) ? fragment.map.position(slot) : 0;
      Point high = team.scratch[kPoints - k];
      constexpr Roots<2 * Last::kRadix> roots;
      const Point root = table_entry(half_roots + (Line::kChirped ? k : Last::butterfly(team, source)));
      split_real(low, high, input == 0 || Line::kChirped ? root : root * roots.at[input]);
      fragment.values[slot] = low;
      fragment.values[slot + 1] = high;
    }
    return fragment;
  }
};

}  // namespace spectral
