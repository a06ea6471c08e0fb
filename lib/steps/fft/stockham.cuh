// The passes of a LinePlan. Its threads are given as a Team is, with their `lane`, `scratch`, lane_in() and sync().
#pragma once

#include "steps/fft/butterflies.cuh"
#include "steps/fft/line_plan.h"

namespace spectral {

SPECTRAL_INLINE Point table_entry(const Point* entry) {
  const float2 value = __ldg(reinterpret_cast<const float2*>(entry));
  return {value.x, value.y};
}

// In each round of a pass, lane l does butterfly j = l + round * Lanes, on points j, j + kButterflies, ... After the
// last pass the same slots hold the bins of those numbers. Slots from number `End` on count as empty.
template <int Length, int Radix, int Lanes, int End = Length>
struct PassSlots {
  static constexpr int kRadix = Radix;
  static constexpr int kButterflies = Length / Radix;
  static constexpr int kRounds = divide_up(kButterflies, Lanes);
  static constexpr int kCount = Radix * kRounds;

  static constexpr int first(int slot) { return slot / Radix * Lanes + slot % Radix * kButterflies; }
  static constexpr int lanes(int slot) { return lesser(kButterflies - slot / Radix * Lanes, End - first(slot)); }

  // A lane with nothing to do in a round repeats the last butterfly.
  template <class Threads>
  static SPECTRAL_INLINE unsigned butterfly(const Threads& threads, int slot) {
    const int before = slot / Radix * Lanes;
    return is_lane_in<Lanes>(threads.lane, 0, kButterflies - before) ? threads.lane + before : kButterflies - 1;
  }

  // The inputs of the butterflies that meet points [begin, end).
  static constexpr Bits64 live_inputs(int begin, int end) {
    Bits64 live = 0;
    for (int input = begin / kButterflies; input * kButterflies < end; ++input) live |= Bits64{1} << input;
    return live;
  }
};

// If `Turned` is not 0, threads also have their `line`, of so many.
template <LinePlan Plan, int Turned = 0>
class Stockham {
 public:
  static constexpr LinePlan kPlan = Plan;
  static constexpr int kLength = pass_length(kPlan);

  template <int Pass, int End = kLength>
  using Slots = PassSlots<kLength, kPlan.radix[Pass], kPlan.lanes, End>;
  using First = Slots<0>;
  using Last = Slots<kPlan.count - 1>;

  // The first pass is done by the threads `from`, and the others by `to`. `Live` is as for dft().
  template <Bits64 Live = ~Bits64{0}, int Pass = 0, class From, class To>
  static SPECTRAL_INLINE void run(const From& from, const To& to, Point (&points)[Slots<Pass>::kCount],
                                  Point (&bins)[Last::kCount], const Point* table) {
    using Now = Slots<Pass>;
    constexpr bool kIsLast = Pass + 1 == kPlan.count;
    // The results of a large prime leave as they come, for want of registers.
    constexpr bool kSyncsFirst = largest_prime_factor(Now::kRadix) > 13;
    if (!kIsLast && kSyncsFirst) from.sync();
    SPECTRAL_UNROLL
    for (int slot = 0; slot < Now::kCount; slot += Now::kRadix) {
      if constexpr (Pass == 0 && Turned == 0) {
        dft<Now::kRadix, Live>(points + slot, points + slot);
      } else {
        turned_butterfly<Now::kRadix>(points + slot, powers_of<Pass>(from, slot, table));
      }
    }
    if constexpr (kIsLast) {
      SPECTRAL_UNROLL
      for (int slot = 0; slot < Now::kCount; ++slot) bins[slot] = points[slot];
    } else {
      Point next[Slots<Pass + 1>::kCount];
      if (!kSyncsFirst) from.sync();
      exchange<Pass>(from, to, points, next);
      run<Live, Pass + 1>(to, to, next, bins, table);
    }
  }

 private:
  // Gives each power of a butterfly's root.
  template <int Pass, class Threads>
  static SPECTRAL_INLINE auto powers_of(const Threads& threads, int slot, const Point* table) {
    constexpr int kBefore = done_before(kPlan, Pass);
    constexpr int kOwn = twiddle_offset(kPlan, Pass);
    const Point* const own = table + kOwn + Slots<Pass>::butterfly(threads, slot) % kBefore;
    if constexpr (Turned == 0) {
      return [own](int power) { return table_entry(own + power * kBefore); };
    } else {
      constexpr int kTurns = line_tables(kPlan, Turned).turns + radix_sum(kPlan, Pass) * Turned;
      return [own, turns = table + kTurns + threads.line](int power) {
        const Point turn = table_entry(turns + power * Turned);
        return Pass == 0 ? turn : turn * table_entry(own + power * kBefore);
      };
    }
  }

  // The kernel is bound by its loads, so here and below most roots are the product of two, or of one and a constant.
  template <int Radix, class Powers>
  struct FoldedTurns {
    const Powers& power;

    SPECTRAL_INLINE Point operator[](int index) const {
      constexpr Roots<64> roots;
      if (index == 0) return power(Radix / 2);
      const int quarter = index >= 16 ? 16 : index >= 8 ? 8 : index >= 4 ? 4 : lesser(index, 2);
      const Point root = power(Radix / 4 / quarter);
      return index == quarter ? root : root * roots.at[(index - quarter) * 16 / quarter];
    }
  };

  template <int Radix, class Powers>
  static SPECTRAL_INLINE void turned_butterfly(Point* points, const Powers& power) {
    if constexpr (is_power_of_two(Radix)) {
      twiddled_dft<Radix>(points, FoldedTurns<Radix, Powers>{power}, points);
    } else {
      SPECTRAL_UNROLL
      for (int input = 1; input < Radix; ++input) {
        if (input % 4 != 0) points[input] = points[input] * power(input % 4);
        if (input >= 4) points[input] = points[input] * power(input / 4 * 4);
      }
      dft<Radix>(points, points);
    }
  }

  template <int Pass, class From, class To>
  static SPECTRAL_INLINE void exchange(const From& from, const To& to, const Point (&done)[Slots<Pass>::kCount],
                                       Point (&next)[Slots<Pass + 1>::kCount]) {
    using Now = Slots<Pass>;
    using Next = Slots<Pass + 1>;
    constexpr int kBefore = done_before(kPlan, Pass);
    constexpr int kStride = Pass == 0 ? first_stride(kPlan) : Now::kRadix;
    constexpr int kPadding = kStride - Now::kRadix;
    constexpr int kLanes = kPlan.lanes;
    SPECTRAL_UNROLL
    for (int slot = 0; slot < Now::kCount; ++slot) {
      const unsigned j = from.lane + slot / Now::kRadix * kLanes;
      Point* const place = from.scratch + j / kBefore * kBefore * kStride + j % kBefore;
      if (from.lane_in(0, Now::lanes(slot))) place[slot % Now::kRadix * kBefore] = done[slot];
    }
    from.sync();
    constexpr int kApart = Next::kButterflies + Next::kButterflies / Now::kRadix * kPadding;
    SPECTRAL_UNROLL
    for (int slot = 0; slot < Next::kCount; ++slot) {
      const unsigned j = Next::butterfly(to, slot);
      next[slot] = to.scratch[j + j / Now::kRadix * kPadding + slot % Next::kRadix * kApart];
    }
  }
};

}  // namespace spectral
