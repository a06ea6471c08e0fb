// A row that a team holds in its registers, and how it reaches global memory.
#pragma once

#include "cuda/team.cuh"

namespace spectral {

// `Map` says where each of a lane's kSlots values belongs in a row of kLength: has(slot) and position(slot).
// It is kInOrder if consecutive lanes hold consecutive positions.
template <class Value, class Map>
struct Held {
  Map map;
  Value values[Map::kSlots];
};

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

// The rows of a warp are put in order in shared memory, and leave as one contiguous run.
template <class Team, class Value, class Map>
SPECTRAL_INLINE void store_through_shared(const Team& team, const Held<Value, Map>& held, const Launch& launch) {
  constexpr int kRowFloats = Map::kLength * sizeof(Value) / 4;
  using Vector = decltype(widest_vector<kRowFloats>());
  constexpr int kVectorFloats = sizeof(Vector) / 4;
  // A group of rows fills whole lines of banks. Each group is shifted by a team's width, so that teams of different
  // groups write to different banks.
  constexpr int kGroupRows = 32 / lesser(kRowFloats & -kRowFloats, 32);
  constexpr int kTeamFloats = Team::kSize * sizeof(Value) / 4;
  constexpr int kShift = kTeamFloats < 32 && kGroupRows < Team::kPerWarp ? round_up(kTeamFloats, 4) : 0;

  auto* const staged = reinterpret_cast<float*>(team.warp_scratch);
  auto* const own = reinterpret_cast<Value*>(staged + team.index * kRowFloats + team.index / kGroupRows * kShift);
  team.sync();
  SPECTRAL_UNROLL
  for (int slot = 0; slot < Map::kSlots; ++slot) {
    if (held.map.has(slot)) own[held.map.position(slot)] = held.values[slot];
  }
  team.sync();

  constexpr int kLanes = Team::kWarpLanes;
  const unsigned lane = team.index * Team::kSize + team.lane;
  const unsigned vectors = lesser(launch.rows - team.warp_row, Team::kPerWarp) * (kRowFloats / kVectorFloats);
  auto* const out = reinterpret_cast<Vector*>(launch.output + Int64{team.warp_row} * kRowFloats * 4) + lane;
  SPECTRAL_UNROLL
  for (int first = 0; first < Team::kPerWarp * kRowFloats / kVectorFloats; first += kLanes) {
    const unsigned at = (first + lane) * kVectorFloats;
    if (first + lane < vectors) {
      __stcs(out + first, *reinterpret_cast<const Vector*>(staged + at + at / (kGroupRows * kRowFloats) * kShift));
    }
  }
}

template <class Team, class Value, class Map>
SPECTRAL_INLINE void store_row(const Team& team, const Held<Value, Map>& held, const Launch& launch) {
  if constexpr (Map::kInOrder && Team::kSize >= 16) {
    Value* const out = reinterpret_cast<Value*>(launch.output) + Int64{team.row} * Map::kLength;
    SPECTRAL_UNROLL
    for (int slot = 0; slot < Map::kSlots; ++slot) {
      if (team.has_row && held.map.has(slot)) stream_out(out + held.map.position(slot), held.values[slot]);
    }
  } else {
    store_through_shared(team, held, launch);
  }
}

}  // namespace spectral
