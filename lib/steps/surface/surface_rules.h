// What a peak of a correlation is, on the CPU and the GPU alike. The surface wraps, and lag 0 lies in its middle.
#pragma once

#include "core/portable.h"

namespace spectral {

struct SurfaceShape {
  int width = 1;
  int height = 1;
  int is_complex = 0;  // Then its magnitude counts.
  int whitened = 0;
  int max_peaks = 1;

  bool operator==(const SurfaceShape&) const = default;
};

struct SurfaceValues {
  float threshold = 0;
  float max_lag_squared = 0;  // In samples.
  float unit = 1;             // Seconds or pixels a sample.
  int min_distance = 0;
  int interpolate = 0;
};

struct Summit {
  float height = -3e38F;  // So where there is none.
  int position = 0x7fffffff;
  float x = 0;
  float y = 0;

  SPECTRAL_INLINE bool exists() const { return position != 0x7fffffff; }
  SPECTRAL_INLINE bool outranks(const Summit& other) const {
    return (height > other.height) | ((height == other.height) & (position < other.position));
  }
};

// A parabola rises by at most an eighth of the range of its points, along each axis. So with all values from `lowest`
// up, a peak that reaches `height` has a value from this up.
SPECTRAL_INLINE float summit_floor(float height, float lowest) { return (height + 0.2501F * lowest) / 1.2501F - 1e-6F; }

struct Surface {
  const SurfaceShape shape;
  const SurfaceValues& values;
  const float* row;
  int pitch;  // Values from line to line.

  SPECTRAL_INLINE float at(int x, int y) const {
    const float* const value = row + (Int64{y} * pitch + x) * (shape.is_complex ? 2 : 1);
    return shape.is_complex ? sqrtf(value[0] * value[0] + value[1] * value[1]) : *value;
  }
  SPECTRAL_INLINE float at(unsigned position) const {
    return at(static_cast<int>(position % shape.width), static_cast<int>(position / shape.width));
  }

  // The peak at `position`, if there is one that passes the threshold and the lag.
  SPECTRAL_INLINE Summit summit(unsigned position) const {
    const auto x = static_cast<int>(position % shape.width);
    const auto y = static_cast<int>(position / shape.width);
    const float value = at(x, y);
    float around[3][3] = {};
    bool is_peak = true;
    SPECTRAL_UNROLL
    for (int index = 0; index < 9; ++index) {
      const int dx = index % 3 - 1;
      const int dy = index / 3 - 1;
      const bool is_itself = (dx == 0 || shape.width == 1) && (dy == 0 || shape.height == 1);
      const float beside = around[dy + 1][dx + 1] =
          is_itself ? value : at(wrap(x + dx, shape.width), wrap(y + dy, shape.height));
      if (!is_itself && (dy == 0 || shape.height > 1)) is_peak &= index < 4 ? value > beside : value >= beside;
    }
    Summit peak{value, static_cast<int>(position), static_cast<float>(x - (shape.width >> 1)),
                static_cast<float>(y - (shape.height >> 1))};
    if (values.interpolate != 0)
      peak.height +=
          refine(around[1][0], value, around[1][2], peak.x) + refine(around[0][1], value, around[2][1], peak.y);
    is_peak &=
        (lesser(peak.height, 1.0F) >= values.threshold) & (peak.x * peak.x + peak.y * peak.y <= values.max_lag_squared);
    return is_peak ? peak : Summit{};
  }

  // Moves `place` to the top, and returns the parabola's rise. A whitened peak is a sinc, whose top lies
  // q / (q + peak) toward its larger neighbour q.
  SPECTRAL_INLINE float refine(float before, float value, float after, float& place) const {
    const float offset =
        0.5F * (after - before) * quick_reciprocal(greater((value - before) + (value - after), 1e-30F));
    const float larger = greater(greater(before, after), 0.0F);
    const float toward = after > before ? larger : after < before ? -larger : 0;
    place += shape.whitened ? toward * quick_reciprocal(greater(larger + value, 1e-30F)) : offset;
    return 0.25F * (after - before) * offset;
  }

  SPECTRAL_INLINE bool are_too_close(int a, int b) const {
    const auto near = [&](int difference, int size) {
      difference = difference < 0 ? -difference : difference;
      return lesser(difference, size - difference) < greater(values.min_distance, 1);
    };
    return near(a % shape.width - b % shape.width, shape.width) &&
           near(a / shape.width - b / shape.width, shape.height);
  }

  // Fills `slot` with x, y, height and phase.
  SPECTRAL_INLINE void describe(const Summit& peak, float* slot) const {
    slot[0] = peak.x * values.unit;
    slot[1] = peak.y;
    slot[2] = lesser(peak.height, 1.0F);
    slot[3] =
        shape.is_complex ? atan2f(row[Int64{2} * peak.position + 1], row[Int64{2} * peak.position]) : not_a_number();
  }
};

}  // namespace spectral
