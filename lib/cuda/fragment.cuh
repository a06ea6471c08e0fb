// A row that a team holds in its registers.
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

template <class Map>
constexpr int line_values() {
  if constexpr (requires { Map::kLineValues; }) return Map::kLineValues;
  return 0;
}

// What a Load's row is to lose, given the mean of its raw() values.
template <class Load>
SPECTRAL_INLINE Complex<float> mean_to_remove(const Load& load, Complex<float> mean) {
  if constexpr (requires { load.excess_mean(); }) {
    const Complex<float> excess = load.excess_mean();
    return {mean.re - excess.re, mean.im - excess.im};
  } else {
    return mean;
  }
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

}  // namespace spectral
