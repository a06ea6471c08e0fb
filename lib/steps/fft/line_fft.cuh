// A complex DFT of any length that fits in some threads' registers.
#pragma once

#include "cuda/team.cuh"
#include "steps/fft/stockham.cuh"

namespace spectral {

SPECTRAL_INLINE Point conjugate(Point value) { return {value.re, -value.im}; }

template <LinePlan Plan, int Turned = 0>
class LineFft {
  static constexpr LinePlan kPlan = Plan;
  static constexpr LineTables kTables = line_tables(kPlan, Turned);

 public:
  static constexpr bool kChirped = is_chirped(kPlan);
  static constexpr int kTableLength = kTables.end;
  using In = PassSlots<pass_length(kPlan), kPlan.radix[0], kPlan.lanes, kPlan.points>;
  using Out = PassSlots<pass_length(kPlan), kPlan.radix[kChirped ? 0 : kPlan.count - 1], kPlan.lanes, kPlan.outputs>;

  // The threads `from` hold the points, and `to` get the bins. With one pass they must be the same. Points outside
  // [Begin, End) are zero.
  template <int Begin, int End, class From, class To>
  static SPECTRAL_INLINE void run(const From& from, const To& to, Point (&points)[In::kCount],
                                  Point (&bins)[Out::kCount], const Point* table) {
    constexpr Bits64 kLive = In::live_inputs(Begin, End);
    if constexpr (kChirped) {
      convolve<kLive>(from, to, points, bins, table);
    } else {
      Stockham<Plan, Turned>::template run<kLive>(from, to, points, bins, table);
    }
  }

 private:
  // The inverse transform is the forward one between two conjugations.
  template <Bits64 Live, class From, class To>
  static SPECTRAL_INLINE void convolve(const From& from, const To& to, Point (&points)[In::kCount],
                                       Point (&bins)[Out::kCount], const Point* table) {
    constexpr int kPoints = kPlan.points;
    constexpr int kChirp = kTables.chirp;
    constexpr int kTurns = kTables.turns;
    constexpr int kFilter = kTables.filter;
    constexpr int kBack = kTables.back;
    const Point* chirp = table + kChirp;
    if constexpr (Turned > 0) chirp = table + kTurns + from.line * kPoints;
    SPECTRAL_UNROLL
    for (int slot = 0; slot < In::kCount; ++slot) {
      const bool has_point = from.lane_in(0, In::lanes(slot));
      points[slot] = has_point ? points[slot] * table_entry(chirp + from.lane + In::first(slot)) : Point{0, 0};
    }
    using Middle = typename Stockham<Plan>::Last;
    Point spectrum[Middle::kCount];
    Stockham<Plan>::template run<Live>(from, to, points, spectrum, table);
    SPECTRAL_UNROLL
    for (int slot = 0; slot < Middle::kCount; ++slot) {
      const Point* const filter = table + kFilter + Middle::butterfly(to, slot);
      spectrum[slot] = conjugate(spectrum[slot] * table_entry(filter + slot % Middle::kRadix * Middle::kButterflies));
    }
    Stockham<reversed(kPlan)>::run(to, to, spectrum, bins, table + kBack);
    SPECTRAL_UNROLL
    for (int slot = 0; slot < Out::kCount; ++slot) {
      const bool has_bin = to.lane_in(0, Out::lanes(slot));
      bins[slot] =
          has_bin ? conjugate(bins[slot]) * table_entry(table + kChirp + to.lane + Out::first(slot)) : Point{0, 0};
    }
  }
};

}  // namespace spectral
