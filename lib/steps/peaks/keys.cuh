// One pass without branches over a row in shared memory gives each local maximum a key: its rise_bound(), with its
// slot in the low bits. Bins that cannot both be peaks share a key. A lane keeps the keys of its share in registers.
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

// The highest key under `ceiling`, or 0. Those that are not under it wrap round to the other end.
template <int Slots>
SPECTRAL_INLINE unsigned next_key(const unsigned (&keys)[Slots], unsigned ceiling) {
  unsigned highest[2] = {0U - ceiling, 0};
  SPECTRAL_UNROLL
  for (int slot = 0; slot < Slots; ++slot) highest[slot / 2 % 2] = greater(highest[slot / 2 % 2], keys[slot] - ceiling);
  return greater(highest[0], highest[1]) + ceiling;
}

// A lane has a run of neighbouring bins. Its odd length makes the lanes meet each bank once. Only the higher of two
// neighbours can be a peak, so they share a key.
template <class Ranks>
struct RunKeys {
  static constexpr int kBins = row_bins(Ranks::kShape.bins);
  static constexpr int kSlots = run_length(kBins, Ranks::kLanes);
  unsigned keys[kSlots / 2 + 1];

  // The row is followed by zeros, as far as the lanes read.
  SPECTRAL_INLINE explicit RunKeys(const Ranks& ranking) {
    const int first = ranking.team.lane * kSlots;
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

  static SPECTRAL_INLINE int position(int lane, int slot) { return lane * kSlots + slot; }
};

// A lane has a run of columns in two neighbouring lines of a tile's spectrum, and a key for each two columns.
template <class Ranks>
struct LineKeys {
  static constexpr TransformShape kTransform = Ranks::kShape.bins.transform;
  static constexpr int kColumns = spectrum_width(kTransform);
  static constexpr int kHeight = kTransform.height;
  static constexpr int kPairs = divide_up(kHeight, 2);
  static_assert(Ranks::kLanes >= kPairs);
  static constexpr int kRun = lesser(round_up(divide_up(kColumns, Ranks::kLanes / kPairs), 2), kColumns);
  static constexpr int kRuns = divide_up(kColumns, kRun);
  static constexpr int kLastRun = kColumns - (kRuns - 1) * kRun;
  static constexpr int kSlots = 2 * kRun;
  unsigned keys[divide_up(kRun, 2)] = {};

  SPECTRAL_INLINE explicit LineKeys(const Ranks& ranking) {
    const bool has_lines = ranking.team.lane_in(0, kPairs * kRuns);
    const Cell corner = corner_of(has_lines ? ranking.team.lane : 0);
    const bool is_first = corner.x == 0;
    const bool is_last = corner.x == (kRuns - 1) * kRun;
    unsigned powers[4][kRun + 2];
    SPECTRAL_UNROLL
    for (int line = 0; line < 4; ++line) read_line(ranking.row, corner, line - 1, powers[line]);
    SPECTRAL_UNROLL
    for (int line = 0; line < 2; ++line) {
      const int y = corner.y + line;
      const bool has_line = has_lines & (line == 0 || kHeight % 2 == 0 || y < kHeight);
      const auto down = [&](int x) { return highest_of(powers[line][x], powers[line + 1][x], powers[line + 2][x]); };
      const unsigned* const own = powers[line + 1];
      SPECTRAL_UNROLL
      for (int x = 0; x < kRun; ++x) {
        bool counts = has_line & (highest_of(down(x), down(x + 1), down(x + 2)) == own[x + 1]);
        if (x == 0) counts &= !is_first | !(ranking.rules().is_mirror_image(0, y) | ranking.rules().is_ignored_dc(y));
        if (x >= kLastRun - 1) counts &= !is_last | (x < kLastRun && !ranking.rules().is_mirror_image(kColumns - 1, y));
        const unsigned spread = __usad(own[x], own[x + 2], __usad(powers[line][x + 1], powers[line + 2][x + 1], 0));
        keys[x / 2] = max(keys[x / 2], make_key(counts, own[x + 1], spread, line * kRun + x));
      }
    }
  }

  static SPECTRAL_INLINE Cell corner_of(unsigned lane) {
    if constexpr (kRuns == 1) return {0, 2 * static_cast<int>(lane)};
    return {static_cast<int>(lane / kPairs) * kRun, 2 * static_cast<int>(lane % kPairs)};
  }

  // The run's part of line corner.y + offset of the periodic spectrum, with one more bin at each end.
  template <class Row>
  static SPECTRAL_INLINE void read_line(const Row& row, Cell corner, int offset, unsigned (&powers)[kRun + 2]) {
    // In a tile of even height each pair of lines starts on two bins, which lets loads take two at a time.
    constexpr bool kIsEven = kHeight % 2 == 0;
    const int odd = kIsEven ? offset & 1 : 0;
    const int start = kHeight == 1 ? 0 : wrap(corner.y + offset - odd, kHeight);
    const int first = (start + odd) * kColumns + corner.x;
    const bool is_last = corner.x == (kRuns - 1) * kRun;
    using Value = typename Row::Value;
    const auto* bins = static_cast<const Value*>(
        __builtin_assume_aligned(row.bins + start * kColumns + corner.x, (kIsEven ? 2 : 1) * sizeof(Value)));
    SPECTRAL_UNROLL
    for (int x = 0; x <= kRun; ++x)
      powers[x + 1] = x < kLastRun || !is_last ? __float_as_uint(row.power_of(bins[odd * kColumns + x], first + x)) : 0;
    const int mirror = wrap(-start - odd, kHeight) * kColumns;
    powers[0] = __float_as_uint(row.power(corner.x == 0 ? mirror + 1 % kTransform.width : first - 1));
    if (is_last) powers[kLastRun + 1] = __float_as_uint(row.power(mirror + kTransform.width - kColumns));
  }

  static SPECTRAL_INLINE int position(int lane, int slot) {
    const Cell corner = corner_of(lane);
    return corner.y * kColumns + corner.x + slot + (slot < kRun ? 0 : kColumns - kRun);
  }
};

template <class Ranks>
SPECTRAL_INLINE auto keys_of(const Ranks& ranking) {
  if constexpr (Ranks::kShape.dimensions == 1) {
    return RunKeys<Ranks>(ranking);
  } else {
    return LineKeys<Ranks>(ranking);
  }
}

}  // namespace spectral
