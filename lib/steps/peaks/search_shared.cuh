// The peak search in a row in shared memory. One pass without branches gives each local maximum a key: its
// rise_bound(), with its slot in the low bits. Each lane then considers its keys from the highest down, for as long as
// they could beat the team's best offer, which as a rule is once.
#pragma once

#include "steps/peaks/ranking.cuh"

namespace spectral {

constexpr unsigned kSlotMask = 255;

constexpr int run_length(int bins, int lanes) { return divide_up(bins, lanes) | 1; }

SPECTRAL_INLINE unsigned highest_of(unsigned a, unsigned b, unsigned c) { return max(max(a, b), c); }

SPECTRAL_INLINE unsigned make_key(bool is_maximum, unsigned power, unsigned spread, int slot) {
  // One instruction fills the low byte, from a constant that four slots share.
  const unsigned four_slots = slot / 4 * 0x04040404U + 0x03020100U;
  return is_maximum ? __byte_perm(rise_bound(power, spread), four_slots, 0x3214 + slot % 4) : 0;
}

// A lane has a run of neighbouring bins. Its odd length makes the lanes meet each bank once. Only the higher of two
// neighbours can be a peak, so they share a key.
template <class Ranks>
struct RunKeys {
  static constexpr int kBins = row_bins(Ranks::kShape.bins);
  static constexpr int kSlots = run_length(kBins, Ranks::kLanes);
  int first;
  unsigned keys[kSlots / 2 + 1];

  // The row is followed by zeros, as far as the lanes read.
  SPECTRAL_INLINE explicit RunKeys(const Ranks& ranking) : first(ranking.team.lane * kSlots) {
    const auto power_at = [&](int position) { return __float_as_uint(ranking.row.power(position)); };
    unsigned powers[kSlots + 2];
    const int before = ranking.rules().neighbour(0, 0, -1, 0);
    powers[0] = first > 0 || before >= 0 ? power_at(first > 0 ? first - 1 : before) : 0;
    SPECTRAL_UNROLL
    for (int slot = 0; slot <= kSlots; ++slot) powers[slot + 1] = power_at(first + slot);
    const int after = ranking.rules().neighbour(kBins - 1, 0, 1, 0);
    if (after >= 0 && ranking.team.lane == (kBins - 1) / kSlots) powers[(kBins - 1) % kSlots + 2] = power_at(after);
    SPECTRAL_UNROLL
    for (int slot = 0; slot < kSlots; slot += 2) {
      const unsigned* const own = powers + slot + 1;
      const bool is_pair = slot + 1 < kSlots;
      const bool is_second = is_pair && own[1] > own[0];
      const unsigned power = is_pair ? max(own[0], own[1]) : own[0];
      const unsigned inner = is_pair ? min(own[0], own[1]) : own[1];
      const unsigned outer = is_second ? own[is_pair ? 2 : 1] : own[-1];
      bool counts = (power >= outer) & (is_pair || power >= inner);
      if (slot == 0) counts &= is_second | !ranking.rules().is_ignored_dc(first);
      if (slot / 2 == kBins % kSlots / 2 || slot == 0) counts &= first + slot + is_second < kBins;
      keys[slot / 2] = make_key(counts, power, __usad(inner, outer, 0), slot) | is_second;
    }
  }

  SPECTRAL_INLINE int position(int slot) const { return first + slot; }
};

// A lane has two neighbouring lines of a tile's spectrum.
template <class Ranks>
struct LineKeys {
  static constexpr TransformShape kTransform = Ranks::kShape.bins.transform;
  static constexpr int kColumns = spectrum_width(kTransform);
  static constexpr int kHeight = kTransform.height;
  static constexpr int kSlots = 2 * kColumns;
  static_assert(2 * Ranks::kLanes >= kHeight);
  int first;
  unsigned keys[kSlots];

  SPECTRAL_INLINE explicit LineKeys(const Ranks& ranking) : first(ranking.team.lane * kSlots) {
    const bool has_lines = ranking.team.lane_in(0, divide_up(kHeight, 2));
    const int top = has_lines ? 2 * ranking.team.lane : 0;
    unsigned powers[4][kColumns + 2];
    SPECTRAL_UNROLL
    for (int line = 0; line < 4; ++line) read_line(ranking.row, top, line - 1, powers[line]);
    SPECTRAL_UNROLL
    for (int line = 0; line < 2; ++line) {
      const int y = top + line;
      const bool has_line = line == 0 ? has_lines : ranking.team.lane_in(0, kHeight / 2);
      const auto down = [&](int x) { return highest_of(powers[line][x], powers[line + 1][x], powers[line + 2][x]); };
      const unsigned* const own = powers[line + 1];
      SPECTRAL_UNROLL
      for (int x = 0; x < kColumns; ++x) {
        const bool counts =
            has_line & !ranking.rules().is_mirror_image(x, y) & !(x == 0 && ranking.rules().is_ignored_dc(y));
        const unsigned spread = __usad(own[x], own[x + 2], __usad(powers[line][x + 1], powers[line + 2][x + 1], 0));
        const int slot = line * kColumns + x;
        keys[slot] =
            make_key(counts & (highest_of(down(x), down(x + 1), down(x + 2)) == own[x + 1]), own[x + 1], spread, slot);
      }
    }
  }

  // Line top + offset of the periodic spectrum, from column -1 to one past the last.
  template <class Row>
  static SPECTRAL_INLINE void read_line(const Row& row, int top, int offset, unsigned (&powers)[kColumns + 2]) {
    // In a tile of even height each pair of lines starts on two bins, which lets loads take two at a time.
    constexpr bool kPairs = kHeight % 2 == 0;
    const int odd = kPairs ? offset & 1 : 0;
    const int start = kHeight == 1 ? 0 : wrap(top + offset - odd, kHeight);
    using Value = typename Row::Value;
    const auto* bins = static_cast<const Value*>(
        __builtin_assume_aligned(row.bins + start * kColumns, (kPairs ? 2 : 1) * sizeof(Value)));
    SPECTRAL_UNROLL
    for (int x = 0; x < kColumns; ++x) {
      powers[x + 1] = __float_as_uint(row.power_of(bins[odd * kColumns + x], (start + odd) * kColumns + x));
    }
    const int mirror = wrap(-start - odd, kHeight) * kColumns;
    powers[0] = __float_as_uint(row.power(mirror + 1 % kTransform.width));
    powers[kColumns + 1] = __float_as_uint(row.power(mirror + kTransform.width - kColumns));
  }

  SPECTRAL_INLINE int position(int slot) const { return first + slot; }
};

// The highest key under `ceiling`, or 0. Those that are not under it wrap round to the other end.
template <int Slots>
SPECTRAL_INLINE unsigned next_key(const unsigned (&keys)[Slots], unsigned ceiling) {
  unsigned highest[2] = {0U - ceiling, 0};
  SPECTRAL_UNROLL
  for (int slot = 0; slot < Slots; ++slot) highest[slot / 2 % 2] = greater(highest[slot / 2 % 2], keys[slot] - ceiling);
  return greater(highest[0], highest[1]) + ceiling;
}

template <class Ranks>
SPECTRAL_INLINE void search_shared(Ranks& ranking) {
  const auto share = [&] {
    if constexpr (Ranks::kShape.dimensions == 1) {
      return RunKeys<Ranks>(ranking);
    } else {
      return LineKeys<Ranks>(ranking);
    }
  }();
  static_assert(share.kSlots <= kSlotMask + 1);
  const float threshold = ranking.row.values.threshold_power;
  unsigned first_key = next_key(share.keys, 0);  // Keys above this one can never be taken.
  unsigned key = first_key;
  bool searching = true;
  do {
    float best = Ranks::kMost > 1 ? ranking.highest(ranking.offer.power) : 0;
    const auto could_win = [&] { return searching & (key >= __float_as_uint(greater(best, threshold)) - kRiseSlack); };
    while (ranking.team.any(could_win())) {
      if (could_win()) {
        const int position = share.position(key & kSlotMask);
        const bool is_dead = !ranking.consider(position) && key == first_key;
        if (!(ranking.row.power(position) <= kMaxPower)) ranking.offer.power = not_a_number();
        key = next_key(share.keys, key);
        if (is_dead) first_key = key;
      }
      best = ranking.highest(ranking.offer.power);
      searching &= best <= kMaxPower;
    }
    searching &= best > 0;
    if (ranking.take(searching, best)) {
      ranking.offer = {};
      key = first_key;
    }
    searching &= ranking.found < Ranks::kMost;
  } while (Ranks::kMost > 1 && ranking.team.any(searching));
  ranking.clear_unused();
}

}  // namespace spectral
