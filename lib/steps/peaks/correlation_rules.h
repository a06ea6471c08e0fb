// What a peak of a correlation is, on the CPU and the GPU alike. The correlation wraps, and lag 0 lies in its middle.
#pragma once

#include "steps/peaks/plateau.h"

namespace spectral {

struct CorrelationPeakShape {
  int width = 1;
  int height = 1;
  int is_complex = 0;  // Then its magnitude counts.
  int whitened = 0;
  int max_peaks = 1;
  int has_ratio = 0;
  int is_upsampled = 0;

  bool operator==(const CorrelationPeakShape&) const = default;
};

constexpr int slot_floats(const CorrelationPeakShape& shape) { return 4 + shape.has_ratio; }

struct CorrelationPeakValues {
  float threshold = 0;
  float max_lag_squared = 0;  // In samples.
  float unit = 1;             // Seconds or pixels a sample.
  int min_distance = 0;
  Interpolation interpolation = Interpolation::none;
};

struct LagPeak {
  float height = -3e38F;  // So where there is none.
  int position = 0x7fffffff;
  float x = 0;
  float y = 0;

  SPECTRAL_INLINE bool exists() const { return position != 0x7fffffff; }
  SPECTRAL_INLINE float lag_squared() const { return x * x + y * y; }
  SPECTRAL_INLINE bool is_nearer(const LagPeak& other) const {
    return (lag_squared() < other.lag_squared()) |
           ((lag_squared() == other.lag_squared()) & (position < other.position));
  }
  // Of two that are level, the nearer to lag zero wins.
  SPECTRAL_INLINE bool outranks(const LagPeak& other, float tolerance) const {
    return (height > other.height + tolerance) | ((height >= other.height - tolerance) & is_nearer(other));
  }
};

// The lowest and the highest value of a correlation.
struct ValueRange {
  float lowest = 0;
  float highest = 0;

  // Values this close are level. Most of a transform's error follows the range, and the mean is only added to it.
  SPECTRAL_INLINE float tolerance() const { return 4e-6F * (highest - lowest) + 1.5e-6F * higher_of(highest, -lowest); }

  // A parabola rises by at most an eighth of the range of its points, along each axis. So a peak that is level with
  // `height`, or above it, has a value from this up.
  SPECTRAL_INLINE float floor_for(float height) const {
    return (height - 4 * tolerance() + 0.2501F * lowest) / 1.2501F - 1e-6F;
  }

  // As the correlation of a blank tile is. It has no peak.
  SPECTRAL_INLINE bool is_level(const CorrelationPeakShape& shape) const {
    return shape.width * shape.height > 1 && highest - lowest <= tolerance();
  }
};

struct Correlation {
  const CorrelationPeakShape shape;
  const CorrelationPeakValues& values;
  const float* row;
  int pitch;  // Values from line to line.

  SPECTRAL_INLINE float at(int x, int y) const {
    const float* const value = row + (Int64{y} * pitch + x) * (shape.is_complex ? 2 : 1);
    return shape.is_complex ? sqrtf(value[0] * value[0] + value[1] * value[1]) : *value;
  }
  SPECTRAL_INLINE float at(unsigned position) const {
    return at(static_cast<int>(position % shape.width), static_cast<int>(position / shape.width));
  }

  // As a PlateauWalk sees it.
  struct Field {
    const Correlation& correlation;

    SPECTRAL_INLINE int width() const { return correlation.shape.width; }
    SPECTRAL_INLINE int height() const { return correlation.shape.height; }
    SPECTRAL_INLINE int position(Cell point) const { return point.y * width() + point.x; }
    SPECTRAL_INLINE float value(Cell point) const { return correlation.at(point.x, point.y); }
    SPECTRAL_INLINE Cell lag(Cell point) const { return {point.x - (width() >> 1), point.y - (height() >> 1)}; }
    SPECTRAL_INLINE Int64 remoteness(Cell point) const {
      const Cell own = lag(point);
      return Int64{own.x} * own.x + Int64{own.y} * own.y;
    }
    static SPECTRAL_INLINE bool is_barred(Cell /*point*/) { return false; }
  };

  // Fills `around`, which is [y][x], and returns the highest of the other values in it.
  SPECTRAL_INLINE float read_around(Cell point, float (&around)[3][3]) const {
    const float value = at(point.x, point.y);
    float highest = -3e38F;
    SPECTRAL_UNROLL
    for (int index = 0; index < 9; ++index) {
      const int dx = index % 3 - 1;
      const int dy = index / 3 - 1;
      const bool is_itself = (dx == 0 || shape.width == 1) && (dy == 0 || shape.height == 1);
      const float beside = around[dy + 1][dx + 1] =
          is_itself ? value : at(wrap(point.x + dx, shape.width), wrap(point.y + dy, shape.height));
      if (!is_itself && (dy == 0 || shape.height > 1)) highest = higher_of(highest, beside);
    }
    return highest;
  }

  // The peak that the value at `position` stands for, if there is one that passes the threshold and the lag.
  SPECTRAL_INLINE LagPeak peak_at(unsigned position, float tolerance) const {
    const Field field{*this};
    Plateau plateau;
    plateau.point = {static_cast<int>(position % shape.width), static_cast<int>(position / shape.width)};
    float around[3][3] = {};
    const float highest = read_around(plateau.point, around);
    bool is_peak = around[1][1] >= highest;
    if (is_peak & (highest >= around[1][1] - tolerance)) {
      plateau = PlateauWalk<Field>(field, plateau.point, tolerance).settle();
      if (!plateau.is_peak) return {};
      read_around(plateau.point, around);
      flatten_around(plateau.flat_axes, around);
      SPECTRAL_UNROLL
      for (int index = 1; index < 9; index += 2)
        around[index / 3][index % 3] = lesser(around[index / 3][index % 3], around[1][1]);
    }
    const float value = around[1][1];
    const Cell lag = field.lag(plateau.point);
    Offset offset;
    if (values.interpolation != Interpolation::none) {
      offset.rise =
          refine(around[1][0], value, around[1][2], offset.x) + refine(around[0][1], value, around[2][1], offset.y);
      if (shape.height > 1 && plateau.is_flat) offset = onto_crest(plateau.flat_axes, lag, offset);
    }
    const LagPeak peak{value + offset.rise, field.position(plateau.point), static_cast<float>(lag.x) + offset.x,
                       static_cast<float>(lag.y) + offset.y};
    is_peak &= (lesser(peak.height, 1.0F) >= values.threshold) & (peak.lag_squared() <= values.max_lag_squared);
    return is_peak ? peak : LagPeak{};
  }

  // Finds the `place` of the top, and returns the parabola's rise. A whitened peak is a sinc, whose top lies
  // q / (q + peak) toward its larger neighbour q. Neighbours within 1% of each other are those of a broad peak, and
  // neither counts as the larger.
  SPECTRAL_INLINE float refine(float before, float value, float after, float& place) const {
    const float offset =
        0.5F * (after - before) * quick_reciprocal(greater((value - before) + (value - after), 1e-30F));
    const float larger = greater(greater(before, after), 0.0F);
    const float toward = fabsf(after - before) <= 0.01F * larger ? 0 : after > before ? larger : -larger;
    place = shape.whitened ? toward * quick_reciprocal(greater(larger + value, 1e-30F)) : offset;
    if (values.interpolation == Interpolation::gaussian && lesser(before, after) > 1e-6F * value && value > 1e-30F) {
      const float left = quick_log2(before / value);
      const float right = quick_log2(after / value);
      // Neighbours that are nearly level have logarithms of little precision, and the parabola is as good.
      place = left + right < -1e-3F ? 0.5F * (left - right) / (left + right) : offset;
    }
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

  // The highest peak but one, whatever the threshold. Its height is no less than 0.
  struct Rival {
    int top;  // The position of that one.
    ValueRange range;
    float height = 0;
    float floor = range.floor_for(0);  // No lower value can be a higher peak.
  };

  SPECTRAL_INLINE void challenge(Rival& rival, unsigned position) const {
    const auto x = static_cast<int>(position % shape.width);
    const auto y = static_cast<int>(position / shape.width);
    const float beside = higher_of(at(wrap(x - 1, shape.width), y), at(wrap(x + 1, shape.width), y));
    if (!(at(x, y) >= higher_of(rival.floor, beside))) return;
    CorrelationPeakValues lenient = values;
    lenient.threshold = 0;
    const LagPeak peak = Correlation{shape, lenient, row, pitch}.peak_at(position, rival.range.tolerance());
    if (peak.height > rival.height && !are_too_close(peak.position, rival.top))
      rival.floor = rival.range.floor_for(rival.height = peak.height);
  }

  // A peak with no rival to speak of has the ratio 1000.
  static SPECTRAL_INLINE float ratio_of(float height, float rival) {
    return height > 0 ? lesser(height, 1.0F) / greater(lesser(rival, 1.0F), 1e-3F * lesser(height, 1.0F)) : 1;
  }

  // Fills `slot` with x, y, height and phase.
  SPECTRAL_INLINE void describe(const LagPeak& peak, float* slot) const {
    slot[0] = peak.x * values.unit;
    slot[1] = peak.y;
    slot[2] = lesser(peak.height, 1.0F);
    slot[3] =
        shape.is_complex ? atan2f(row[Int64{2} * peak.position + 1], row[Int64{2} * peak.position]) : not_a_number();
  }
};

}  // namespace spectral
