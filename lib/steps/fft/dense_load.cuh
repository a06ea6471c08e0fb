// The Load of a row that an earlier stage has left in memory.
#pragma once

#include "core/transform_shape.h"
#include "cuda/launch.h"

namespace spectral {

// A tile's lines lie `Pitch` floats apart.
template <TransformShape Shape, int Pitch = Shape.width>
struct DenseLoad {
  using Args = const Byte*;
  static constexpr int kWidth = Shape.width * (Shape.iq ? 2 : 1);
  static constexpr int kHeight = Shape.height;
  static constexpr int kFirst = 0;
  static constexpr int kLast = kWidth;
  static constexpr int kLines = kHeight;
  static constexpr bool kRemovesMean = false;

  const float* floats;

  SPECTRAL_INLINE explicit DenseLoad(const float* row) : floats(row) {}
  SPECTRAL_INLINE DenseLoad(Args rows, const Launch& /*launch*/, int row)
      : floats(reinterpret_cast<const float*>(rows) + Int64{row} * kWidth * kHeight) {}

  SPECTRAL_INLINE const Complex<float>* points() const { return reinterpret_cast<const Complex<float>*>(floats); }

  static constexpr bool is_inside() { return true; }
  static constexpr bool has_pairs() { return true; }
  static constexpr float weight(int /*x*/, int /*y*/) { return 1; }
  static constexpr float column_weight(int /*x*/) { return 1; }
  SPECTRAL_INLINE float raw(int x, int y) const { return inner(x, y); }
  SPECTRAL_INLINE float inner(int x, int y) const { return floats[y * Pitch + x]; }
  SPECTRAL_INLINE Complex<float> inner_pair(int x) const {
    return *reinterpret_cast<const Complex<float>*>(floats + x);
  }

  template <int Floats, class Slots, class Team>
  SPECTRAL_INLINE void fill(const Team& team, Complex<float> (&slots)[Slots::kCount]) const {
    SPECTRAL_UNROLL
    for (int slot = 0; slot < Slots::kCount; ++slot) {
      const int at = team.lane_in(0, Slots::lanes(slot)) ? Slots::first(slot) + team.lane : 0;
      slots[slot] = Floats == 2 ? points()[at] : Complex<float>{floats[at], 0};
    }
  }

  template <int Pairs, class Team>
  SPECTRAL_INLINE void fill(const Team& team, Complex<float>* column) const {
    const int x = team.lane_in(0, Pairs) ? team.lane : 0;
    SPECTRAL_UNROLL
    for (int y = 0; y < kLines; ++y)
      column[y] = {inner(x, y), team.lane_in(0, kWidth - Pairs) ? inner(x + Pairs, y) : 0};
  }
};

}  // namespace spectral
