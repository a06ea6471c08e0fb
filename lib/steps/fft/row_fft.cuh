// The fused 1-D transform.
#pragma once

#include "cuda/fragment.cuh"
#include "steps/fft/butterflies.cuh"
#include "steps/fft/row_passes.h"

namespace spectral {

template <const RowPasses& Passes>
class RowFft {
 public:
  using Threads = Team<Passes.team>;

  template <class Load>
  static SPECTRAL_INLINE auto run(const Threads& team, const Load& load, const Launch& launch) {
    constexpr int kFloats = Passes.transform.iq || kPacked ? 2 : 1;
    Point points[Slots<0>::kCount];
    load.template fill<kFloats, Slots<0>>(team, points);
    constexpr Bits64 kLive = live_inputs(Load::kFirst / kFloats, divide_up(Load::kLast, kFloats));
    SPECTRAL_UNROLL
    for (int slot = 0; slot < Slots<0>::kCount; slot += Slots<0>::kRadix)
      dft<Slots<0>::kRadix, kLive>(points + slot, points + slot);
    return run_after<0>(team, points, launch.twiddles);
  }

 private:
  static constexpr int kPoints = transform_points(Passes.transform);
  static constexpr bool kPacked = is_packed(Passes.transform);
  static constexpr int kLanes = Threads::kSize;

  // In each round of a pass, lane l does butterfly j = l + round * kLanes, on points j, j + kButterflies, ...
  // After the last pass the same slots hold the bins of those numbers.
  template <int Pass>
  struct Slots {
    static constexpr int kRadix = Passes.radix[Pass];
    static constexpr int kButterflies = kPoints / kRadix;
    static constexpr int kRounds = divide_up(kButterflies, kLanes);
    static constexpr int kCount = kRadix * kRounds;

    static constexpr int first(int slot) { return slot / kRadix * kLanes + slot % kRadix * kButterflies; }
    static constexpr int lanes(int slot) { return kButterflies - slot / kRadix * kLanes; }
  };
  using Last = Slots<Passes.count - 1>;

  // The inputs of the first butterflies that are not all padding.
  static constexpr Bits64 live_inputs(int first_point, int end_point) {
    Bits64 live = 0;
    for (int input = first_point / Slots<0>::kButterflies; input * Slots<0>::kButterflies < end_point; ++input)
      live |= Bits64{1} << input;
    return live;
  }

  static SPECTRAL_INLINE Point table_entry(const Point* entry) {
    const float2 value = __ldg(reinterpret_cast<const float2*>(entry));
    return {value.x, value.y};
  }

  struct Column {
    const Point* top;
    int pitch;

    SPECTRAL_INLINE Point operator[](int index) const { return table_entry(top + index * pitch); }
  };

  // The kernel is bound by its loads, so here and below most roots are the product of two, or of one and a constant.
  struct FoldedColumn {
    Column column;

    SPECTRAL_INLINE Point operator[](int index) const {
      constexpr Roots<32> roots;
      const int quarter = index >= 8 ? 8 : index >= 4 ? 4 : lesser(index, 2);
      return index == quarter ? column[index] : column[quarter] * roots.at[(index - quarter) * 8 / quarter];
    }
  };

  template <int Pass>
  static SPECTRAL_INLINE auto run_after(const Threads& team, Point (&points)[Slots<Pass>::kCount],
                                        const Point* twiddles) {
    using Now = Slots<Pass>;
    if constexpr (Pass + 1 < Passes.count) {
      Point next[Slots<Pass + 1>::kCount];
      exchange<Pass>(team, points, next);
      later_pass<Pass + 1>(team, next, twiddles + twiddle_offset(Passes, Pass + 1));
      return run_after<Pass + 1>(team, next, twiddles);
    } else if constexpr (kPacked) {
      return split(team, points, twiddles + twiddle_offset(Passes, Passes.count));
    } else {
      Fragment<Point, WholeMap> fragment{{team}};
      SPECTRAL_UNROLL
      for (int slot = 0; slot < Now::kCount; ++slot) fragment.values[slot] = points[slot];
      return fragment;
    }
  }

  template <int Pass>
  static SPECTRAL_INLINE void exchange(const Threads& team, const Point (&done)[Slots<Pass>::kCount],
                                       Point (&next)[Slots<Pass + 1>::kCount]) {
    using Now = Slots<Pass>;
    using Next = Slots<Pass + 1>;
    constexpr int kBefore = done_before(Passes, Pass);
    constexpr int kStride = Pass == 0 ? first_stride(Passes) : Now::kRadix;
    constexpr int kPadding = kStride - Now::kRadix;
    team.sync();
    SPECTRAL_UNROLL
    for (int slot = 0; slot < Now::kCount; ++slot) {
      const unsigned j = team.lane + slot / Now::kRadix * kLanes;
      Point* const to = team.scratch + j / kBefore * kBefore * kStride + j % kBefore;
      if (team.lane_in(0, Now::lanes(slot))) to[slot % Now::kRadix * kBefore] = done[slot];
    }
    team.sync();
    constexpr int kApart = Next::kButterflies + Next::kButterflies / Now::kRadix * kPadding;
    SPECTRAL_UNROLL
    for (int slot = 0; slot < Next::kCount; ++slot) {
      const unsigned j = butterfly<Next>(team, slot);
      next[slot] = team.scratch[j + j / Now::kRadix * kPadding + slot % Next::kRadix * kApart];
    }
  }

  // A lane with nothing to do in a round repeats the last butterfly.
  template <class Pass>
  static SPECTRAL_INLINE unsigned butterfly(const Threads& team, int slot) {
    return team.lane_in(0, Pass::lanes(slot)) ? team.lane + slot / Pass::kRadix * kLanes : Pass::kButterflies - 1;
  }

  template <int Pass>
  static SPECTRAL_INLINE void later_pass(const Threads& team, Point (&points)[Slots<Pass>::kCount],
                                         const Point* table) {
    using Now = Slots<Pass>;
    constexpr int kBefore = done_before(Passes, Pass);
    SPECTRAL_UNROLL
    for (int slot = 0; slot < Now::kCount; slot += Now::kRadix) {
      const Column turns{table + butterfly<Now>(team, slot) % kBefore, kBefore};
      Point* const own = points + slot;
      if constexpr (is_power_of_two(Now::kRadix)) {
        twiddled_dft<Now::kRadix>(own, FoldedColumn{turns}, own);
      } else {
        SPECTRAL_UNROLL
        for (int input = 1; input < Now::kRadix; ++input) {
          if (input % 4 != 0) own[input] = own[input] * turns[input % 4];
          if (input >= 4) own[input] = own[input] * turns[input / 4 * 4];
        }
        dft<Now::kRadix>(own, own);
      }
    }
  }

  struct WholeMap {
    static constexpr int kSlots = Last::kCount;
    static constexpr int kLength = spectrum_width(Passes.transform);
    static constexpr bool kInOrder = true;
    const Threads& team;

    SPECTRAL_INLINE bool has(int slot) const {
      return team.lane_in(0, lesser(Last::lanes(slot), kLength - Last::first(slot)));
    }
    SPECTRAL_INLINE int position(int slot) const { return Last::first(slot) + team.lane; }
    static constexpr int line(int /*slot*/) { return 0; }
  };

  // Even slots hold bins k up to the middle, and odd slots bins kPoints - k.
  struct SplitMap {
    static constexpr int kPairs = Last::kRadix / 2 + 1;  // In each round.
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
      const int k = slot / 2 / kPairs * kLanes + slot / 2 % kPairs * Last::kButterflies + team.lane;
      return slot % 2 == 0 ? k : kPoints - k;
    }
    static constexpr int line(int /*slot*/) { return 0; }
  };

  static SPECTRAL_INLINE auto split(const Threads& team, const Point (&points)[Last::kCount], const Point* half_roots) {
    constexpr int kRadix = Last::kRadix;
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
      const int input = source % kRadix;
      Point low = points[source];
      if (2 * input == kRadix) {
        fragment.values[slot] = fragment.values[slot + 1] = {low.re, -low.im};
        continue;
      }
      const int k = fragment.map.has(slot) ? fragment.map.position(slot) : 0;
      Point high = team.scratch[kPoints - k];
      constexpr Roots<2 * kRadix> roots;
      const Point first = table_entry(half_roots + butterfly<Last>(team, source));
      split_real(low, high, input == 0 ? first : first * roots.at[input]);
      fragment.values[slot] = low;
      fragment.values[slot + 1] = high;
    }
    return fragment;
  }
};

}  // namespace spectral
