// How a team's row reaches global memory.
#pragma once

#include "cuda/fragment.cuh"

namespace spectral {

// Results are written once and not read again by this kernel, so they need not stay in the cache.
SPECTRAL_INLINE void stream_out(float* to, float value) { __stcs(to, value); }
SPECTRAL_INLINE void stream_out(Complex<float>* to, Complex<float> value) {
  __stcs(reinterpret_cast<float2*>(to), make_float2(value.re, value.im));
}

// The widest vector that divides a run of `Floats` floats.
template <int Floats>
constexpr auto widest_vector() {
  if constexpr (Floats % 4 == 0) {
    return float4{};
  } else if constexpr (Floats % 2 == 0) {
    return float2{};
  } else {
    return float{};
  }
}

#if __CUDA_ARCH__ >= 900
constexpr bool kHasBulkCopies = true;

// Comes between each thread's stores to shared memory and the sync before a bulk copy of those.
SPECTRAL_INLINE void show_to_bulk_copies() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

// By the copy engine, from shared memory. Both addresses and the size are multiples of 16 bytes.
SPECTRAL_INLINE void bulk_copy(float* to, const float* from, int floats) {
  asm volatile(
      "cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;"
      "cp.async.bulk.commit_group;"
      "cp.async.bulk.wait_group.read 0;" ::"l"(to),
      "r"(static_cast<unsigned>(__cvta_generic_to_shared(from))), "r"(4 * floats)
      : "memory");
}
#else
constexpr bool kHasBulkCopies = false;
SPECTRAL_INLINE void show_to_bulk_copies() {}
SPECTRAL_INLINE void bulk_copy(float* /*to*/, const float* /*from*/, int /*floats*/) {}
#endif

// `from` is in shared memory, and as far from a multiple of 16 bytes as `to`.
template <bool IsAligned, class Team>
SPECTRAL_INLINE void copy_in_bulk(const Team& team, float* to, const float* from, int floats) {
  const int head = IsAligned ? 0 : lesser<int>(floats, -(reinterpret_cast<Bits64>(to) / 4) % 4);
  const int middle = (floats - head) / 4 * 4;
  SPECTRAL_UNROLL
  for (int first = 0; first < (IsAligned ? 0 : 6); first += Team::kSize) {
    const int loose = first + team.lane;
    const int at = loose < head ? loose : loose + middle;
    if (at < floats) to[at] = from[at];
  }
  if (team.lane == 0 && middle > 0) bulk_copy(to + head, from + head, middle);
}

// The rows of a warp are put in order in shared memory, and leave as one contiguous run.
template <class Team, class Value, class Map>
SPECTRAL_INLINE void store_through_shared(const Team& team, const Fragment<Value, Map>& fragment,
                                          const Launch& launch) {
  constexpr int kRowFloats = Map::kLength * sizeof(Value) / 4;
  // A group of rows fills whole lines of banks. Each group is shifted by a team's width, so that teams of different
  // groups write to different banks.
  constexpr int kGroupRows = 32 / lesser(kRowFloats & -kRowFloats, 32);
  constexpr int kTeamFloats = Team::kSize * sizeof(Value) / 4;
  constexpr int kShift = kTeamFloats < 32 && kGroupRows < Team::kPerWarp ? round_up(kTeamFloats, 4) : 0;

  float* const out = reinterpret_cast<float*>(launch.output) + Int64{team.warp_row} * kRowFloats;
  const int skew = kHasBulkCopies && kRowFloats % 4 != 0 ? reinterpret_cast<Bits64>(out) / 4 % 4 : 0;
  float* const staged = reinterpret_cast<float*>(team.warp_scratch) + skew;
  float* const own = staged + team.index * kRowFloats + team.index / kGroupRows * kShift;
  team.sync();
  SPECTRAL_UNROLL
  for (int slot = 0; slot < Map::kSlots; ++slot) {
    if (fragment.map.has(slot)) reinterpret_cast<Value*>(own)[fragment.map.position(slot)] = fragment.values[slot];
  }
  show_to_bulk_copies();
  team.sync();

  const int rows = lesser(launch.rows - team.warp_row, Team::kPerWarp);
  if constexpr (kHasBulkCopies) {
    constexpr int kRunRows = kShift > 0 ? kGroupRows : Team::kPerWarp;
    if (team.index % kRunRows != 0 || !team.has_row) return;
    copy_in_bulk<kRowFloats % 4 == 0>(team, out + team.index * kRowFloats, own,
                                      lesser(rows - team.index, kRunRows) * kRowFloats);
  } else {
    using Vector = decltype(widest_vector<kRowFloats>());
    constexpr int kVectorFloats = sizeof(Vector) / 4;
    const unsigned lane = team.index * Team::kSize + team.lane;
    SPECTRAL_UNROLL
    for (int first = 0; first < Team::kPerWarp * kRowFloats / kVectorFloats; first += Team::kSyncedLanes) {
      const unsigned at = (first + lane) * kVectorFloats;
      if (first + lane < rows * (kRowFloats / kVectorFloats)) {
        __stcs(reinterpret_cast<Vector*>(out) + lane + first,
               *reinterpret_cast<const Vector*>(staged + at + at / (kGroupRows * kRowFloats) * kShift));
      }
    }
  }
}

template <class Team, class Map>
SPECTRAL_INLINE void store_real_tiles(const Team& team, const Fragment<float, Map>& fragment, const Launch& launch) {
  constexpr unsigned kWidth = Map::kLineValues;
  stage_row(team, fragment);
  const unsigned lane = team.index * Team::kSize + team.lane;
  float* const out = reinterpret_cast<float*>(launch.output) + Int64{team.warp_row} * Map::kLength + lane;
  SPECTRAL_UNROLL
  for (int index = 0; index < Team::kPerWarp; ++index) {
    const auto* const tile = reinterpret_cast<const float*>(team.warp_scratch + index * Team::kPitch);
    SPECTRAL_UNROLL
    for (int first = 0; first < Map::kLength; first += Team::kSyncedLanes) {
      const unsigned at = first + lane;
      __builtin_assume(lane < Team::kSyncedLanes);
      if (at < Map::kLength && team.warp_row + index < launch.rows)
        out[index * Map::kLength + first] = tile[at + at / kWidth * (1 - kWidth % 2)];
    }
  }
}

template <class Team, class Value, class Map>
SPECTRAL_INLINE void store_from_registers(const Team& team, const Fragment<Value, Map>& fragment,
                                          const Launch& launch) {
  Value* const out = reinterpret_cast<Value*>(launch.output) + Int64{team.row} * Map::kLength;
  SPECTRAL_UNROLL
  for (int slot = 0; slot < Map::kSlots; ++slot) {
    if (!team.has_row || !fragment.map.has(slot)) continue;
    // Another team fills the rest of the cache line, or another kernel reads it.
    if constexpr (Team::kParts > 0) {
      out[fragment.map.position(slot)] = fragment.values[slot];
    } else {
      stream_out(out + fragment.map.position(slot), fragment.values[slot]);
    }
  }
}

// Bulk copies spare the unit for loads and stores, at some cost in time. A warp whose row `IsMostlyPadding` has hardly
// used that unit.
template <bool IsMostlyPadding = false, class Team, class Value, class Map>
SPECTRAL_INLINE void store_row(const Team& team, const Fragment<Value, Map>& fragment, const Launch& launch) {
  constexpr bool kIsDirect =
      kHasBulkCopies ? IsMostlyPadding && Team::kSize == 32 && sizeof(Value) == 8 : Team::kSize >= 16;
  if constexpr (Team::kParts > 0) {
    store_from_registers(team, fragment, launch);
  } else if constexpr (line_values<Map>() > 0) {
    store_real_tiles(team, fragment, launch);
  } else if constexpr (Map::kInOrder && kIsDirect) {
    store_from_registers(team, fragment, launch);
  } else {
    store_through_shared(team, fragment, launch);
  }
}

}  // namespace spectral
