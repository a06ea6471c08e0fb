// A row that a team holds in its registers, and how it reaches global memory.
#pragma once

#include "cuda/team.cuh"

namespace spectral {

// `Map` says where each of a lane's kSlots values belongs in a row of kLength: has(slot), position(slot), and the
// line(slot) that this lies in. It is kInOrder if consecutive lanes hold consecutive positions. A map of a real tile
// has the kLineValues of each line, and other maps need none.
template <class Value, class Map>
struct Fragment {
  Map map;
  Value values[Map::kSlots];
};

// Lanes hold the values of a row in turn.
template <class Team, int Width, int Height>
struct DenseMap {
  static constexpr int kLength = Width * Height;
  static constexpr int kSlots = divide_up(kLength, Team::kSize);
  static constexpr bool kInOrder = true;
  const Team& team;

  SPECTRAL_INLINE bool has(int slot) const { return team.lane_in(0, kLength - slot * Team::kSize); }
  SPECTRAL_INLINE int position(int slot) const { return slot * Team::kSize + team.lane; }
  SPECTRAL_INLINE int line(int slot) const { return Height == 1 ? 0 : static_cast<unsigned>(position(slot)) / Width; }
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
SPECTRAL_INLINE void store_through_shared(const Team& team, const Fragment<Value, Map>& fragment,
                                          const Launch& launch) {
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
    if (fragment.map.has(slot)) own[fragment.map.position(slot)] = fragment.values[slot];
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

template <class Map>
constexpr int line_values() {
  if constexpr (requires { Map::kLineValues; }) return Map::kLineValues;
  return 0;
}

// Puts a row in order in its team's scratch. Lines of a real tile get an odd pitch, so that a column meets each bank
// once.
template <class Team, class Value, class Map>
SPECTRAL_INLINE Value* stage_row(const Team& team, const Fragment<Value, Map>& fragment) {
  constexpr int kPadding = line_values<Map>() == 0 ? 0 : 1 - line_values<Map>() % 2;
  auto* const staged = reinterpret_cast<Value*>(team.scratch);
  team.sync();
  SPECTRAL_UNROLL
  for (int slot = 0; slot < Map::kSlots; ++slot) {
    if (fragment.map.has(slot))
      staged[fragment.map.position(slot) + kPadding * fragment.map.line(slot)] = fragment.values[slot];
  }
  team.sync();
  return staged;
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
    for (int first = 0; first < Map::kLength; first += Team::kWarpLanes) {
      const unsigned at = first + lane;
      __builtin_assume(lane < Team::kWarpLanes);
      if (at < Map::kLength && team.warp_row + index < launch.rows)
        out[index * Map::kLength + first] = tile[at + at / kWidth * (1 - kWidth % 2)];
    }
  }
}

template <class Team, class Value, class Map>
SPECTRAL_INLINE void store_row(const Team& team, const Fragment<Value, Map>& fragment, const Launch& launch) {
  if constexpr (line_values<Map>() > 0) {
    store_real_tiles(team, fragment, launch);
  } else if constexpr (Map::kInOrder && Team::kSize >= 16) {
    Value* const out = reinterpret_cast<Value*>(launch.output) + Int64{team.row} * Map::kLength;
    SPECTRAL_UNROLL
    for (int slot = 0; slot < Map::kSlots; ++slot) {
      if (team.has_row && fragment.map.has(slot)) stream_out(out + fragment.map.position(slot), fragment.values[slot]);
    }
  } else {
    store_through_shared(team, fragment, launch);
  }
}

}  // namespace spectral
