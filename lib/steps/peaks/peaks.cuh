// The peak search on the GPU. Each lane offers its best peak among bins above a floor, and the team takes the best
// offer. The floor starts just under the highest bin, and is lowered while anything under it could still win.
#pragma once

#include "cuda/held.cuh"
#include "steps/peaks/rules.h"

namespace spectral {

template <PeakShape Shape>
struct PeakStep {
  static constexpr bool kWritesOutput = true;
  static constexpr int kBins = row_bins(Shape.bins);
  static constexpr Output kUnit = Shape.bins.output;

  PeakValues values;

  // A row of bins in shared or global memory.
  template <class Value>
  struct Row {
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
      if constexpr (kUnit == Output::complex) return atan2f(bins[position].im, bins[position].re);
      return 0;
    }
  };

  // A lane's share of a row. `each_power` sees every power, or zero for a bin that cannot be a peak.
  template <class Map>
  struct HeldShare {
    Map map;
    float powers[Map::kSlots];

    template <class Visit>
    SPECTRAL_INLINE void each_power(const Visit& visit) const {
      SPECTRAL_UNROLL
      for (int slot = 0; slot < Map::kSlots; ++slot) visit(powers[slot]);
    }

    // Gathers bits first, so that the lanes look at their few candidates at the same time.
    template <class Visit>
    SPECTRAL_INLINE void each_from(float floor, const Visit& visit) const {
      constexpr int kWords = divide_up(Map::kSlots, 32);
      unsigned words[kWords] = {};
      SPECTRAL_UNROLL
      for (int slot = 0; slot < Map::kSlots; ++slot) {
        if (powers[slot] >= floor) words[slot / 32] |= 1U << slot % 32;
      }
      for (;;) {
        int slot = -1;
        SPECTRAL_UNROLL
        for (int word = 0; word < kWords; ++word) {
          if (slot >= 0 || words[word] == 0) continue;
          slot = 32 * word + 31 - __clz(words[word]);
          words[word] ^= 1U << slot % 32;
        }
        if (slot < 0) return;
        __builtin_assume(slot < Map::kSlots);
        visit(map.position(slot));
      }
    }
  };

  template <class Rules, int Lanes>
  struct StreamedShare {
    const Rules& rules;
    int lane;

    SPECTRAL_INLINE float power(int position) const {
      const float value = rules.row.power(position);
      return rules.is_ignored_dc(position) || !rules.is_near_band(position) ? value * 0 : value;
    }

    template <class Visit>
    SPECTRAL_INLINE void each_power(const Visit& visit) const {
#pragma unroll 8
      for (int position = lane; position < kBins; position += Lanes) visit(power(position));
    }

    template <class Visit>
    SPECTRAL_INLINE void each_from(float floor, const Visit& visit) const {
      for (int first = lane; first < kBins; first += 8 * Lanes) {
        unsigned bits = 0;
        SPECTRAL_UNROLL
        for (int index = 0; index < 8; ++index) {
          const int position = first + index * Lanes;
          if (position < kBins && power(position) >= floor) bits |= 1U << index;
        }
        for (; bits != 0; bits &= bits - 1) visit(first + (__ffs(bits) - 1) * Lanes);
      }
    }
  };

  // The row also goes to shared memory, where the neighbours of candidates are looked up.
  template <class Team, class Value, class Map>
  SPECTRAL_INLINE void write(const Team& team, const Held<Value, Map>& held, const Launch& launch) const {
    auto* const bins = reinterpret_cast<Value*>(team.scratch);
    const Row<Value> row{bins, values};
    const PeakRules<Row<Value>> rules{Shape, values, row};
    HeldShare<Map> share{held.map};
    team.sync();
    SPECTRAL_UNROLL
    for (int slot = 0; slot < Map::kSlots; ++slot) {
      const int position = held.map.position(slot);
      if (held.map.has(slot)) bins[position] = held.values[slot];
      share.powers[slot] =
          held.map.has(slot) && !rules.is_ignored_dc(position) ? row.power_of(held.values[slot], position) : 0;
    }
    if (Shape.dimensions == 1 && values.banded) {
      SPECTRAL_UNROLL
      for (int slot = 0; slot < Map::kSlots; ++slot) {
        if (!rules.is_near_band(held.map.position(slot))) share.powers[slot] = 0;
      }
    }
    team.sync();
    search(team, rules, share, reinterpret_cast<int*>(team.scratch + kBins), launch);
  }

  // On bins in global memory.
  template <TeamShape Threads>
  SPECTRAL_INLINE void run_alone(const Byte* rows, const Launch& launch) const {
    const Team<Threads> team(launch.rows);
    if (team.is_idle(launch.rows)) return;
    const auto search_in = [&]<class Value>(const Value* bins) {
      const Row<Value> row{bins + Int64{team.row} * kBins, values};
      const PeakRules<Row<Value>> rules{Shape, values, row};
      search(team, rules, StreamedShare<decltype(rules), Threads.size>{rules, team.lane},
             reinterpret_cast<int*>(team.scratch), launch);
    };
    if constexpr (kUnit == Output::complex) {
      search_in(reinterpret_cast<const Complex<float>*>(rows));
    } else {
      search_in(reinterpret_cast<const float*>(rows));
    }
  }

 private:
  // Powers are not negative, so their bits are in the same order, with infinity and NaN on top.
  template <class Team>
  static SPECTRAL_INLINE float highest(const Team& team, float power) {
    return __uint_as_float(team.max(__float_as_uint(power)));
  }

  // `taken` has room for the positions of most_peaks().
  template <class Team, class Rules, class Share>
  SPECTRAL_INLINE void search(const Team& team, const Rules& rules, const Share& share, int* taken,
                              const Launch& launch) const {
    constexpr int kMost = most_peaks(Shape);
    float4* const slots = reinterpret_cast<float4*>(launch.output) + Int64{team.row} * Shape.max_peaks;
    const float lowest = values.threshold_power * values.least_share;
    unsigned top_bits = 0;
    share.each_power([&](float power) { top_bits = greater(top_bits, __float_as_uint(power)); });
    const float top = highest(team, __uint_as_float(top_bits));

    bool searching = top >= lowest && top <= 3.4e38F;
    float floor = greater(top * values.least_share, lowest);
    bool stale = searching;  // Whether this lane must look for its offer again.
    Candidate offer;
    int found = 0;
    while (team.any(searching)) {
      if (stale) {
        offer = {};
        share.each_from(floor, [&](int position) {
          const Candidate peak = rules.candidate(position);
          if (!peak.outranks(offer)) return;
          for (int rank = 0; kMost > 1 && rank < found; ++rank) {
            if (rules.are_too_close(position, taken[rank])) return;
          }
          if (rules.is_prominent(position)) offer = peak;
        });
      }
      const float best = highest(team, offer.power);
      const int winner = ~team.max(offer.power == best ? ~offer.position : 0);
      const bool unsure = searching && floor > lowest && best * values.least_share < floor;
      float lower = best;
      if (team.any(unsure && best == 0)) {
        float under = 0;
        share.each_power([&](float power) { under = power < floor ? fmaxf(under, power) : under; });
        under = highest(team, under);
        if (best == 0) lower = lesser(under, floor / 4);
      }
      stale = unsure;
      if (unsure) {
        floor = greater(lower * values.least_share, lowest);
      } else if (searching && best > 0) {
        if (offer.power == best && offer.position == winner) {
          float slot[4];
          rules.describe(offer, slot);
          if (team.has_row) slots[found] = make_float4(slot[0], slot[1], slot[2], slot[3]);
          if constexpr (kMost > 1) taken[found] = winner;
        }
        searching = ++found < kMost;
        stale = searching && offer.power > 0 && rules.are_too_close(offer.position, winner);
      } else {
        searching = false;
      }
      if constexpr (kMost > 1) team.sync();
    }
    const float unused = not_a_number();
    for (int rank = found + team.lane; team.has_row && rank < Shape.max_peaks; rank += Team::kSize) {
      slots[rank] = make_float4(unused, unused, unused, unused);
    }
  }
};

}  // namespace spectral
