// YIN, on the CPU and the GPU alike.
//
// The *difference* at a lag is the mean square of x[n] - x[n + lag] over all pairs in the frame, so that each lag is
// centred on the frame. A *dip* is a local minimum of that, and its *depth* the difference over its own mean up to
// that lag: 0 for a period, and about 1 for noise.
#pragma once

#include "core/portable.h"

namespace spectral {

struct YinShape {
  int size = 1;
  int fft_size = 1;
  int min_lag = 2;
  int max_lag = 2;

  bool operator==(const YinShape&) const = default;
};

// The table interpolates between lags. For each of its 2 kSincReach + 1 taps it has the weights of kSincPoints points,
// which start one lag before the middle tap.
constexpr int kSincReach = 16;
constexpr int kSincPoints = 16;
constexpr float kSincStep = 2.0F / kSincPoints;

struct YinValues {
  const float* table = nullptr;
  float rate = 1;
  float min_frequency = 0;
  float max_frequency = 0;
  float max_depth = 0;
};

constexpr int kPitchFloats = 5;

constexpr int yin_lags(const YinShape& shape) { return shape.max_lag + kSincReach + 1; }

constexpr float kNoDip = 1e9F;
constexpr float kShallowestDip = 1.6F;  // In variances, of which noise has a difference of two.

// How a dip is chosen. A period's multiples are dips too, and in a sound that is not quite periodic they are often a
// little deeper. So a dip's cost rises with its lag, and more so the shallower the deepest one is.
class DipCosts {
 public:
  SPECTRAL_INLINE DipCosts(float deepest, float rate)
      : doubt_(lesser(deepest * 20, 1.0F)), per_lag_(5 * doubt_ / rate) {}

  SPECTRAL_INLINE float of(int lag, float depth) const {
    const auto place = static_cast<float>(lag);
    return depth + (0.01F + 0.05F * doubt_) * quick_log2(place) + per_lag_ * place;
  }

  // A frame is unvoiced if a dip at quite another lag is nearly as good as the best.
  SPECTRAL_INLINE bool is_rival(int lag, float depth, int best_lag, float best_cost) const {
    return (4 * lag > 5 * best_lag || 5 * lag < 4 * best_lag) && of(lag, depth) < best_cost + 0.035F * doubt_;
  }

 private:
  float doubt_;
  float per_lag_;
};

// The differences, and running sums of every `Ways`-th of them, so that a vector can add those up. Each value lies
// `Stride` floats after the last, and the sums before lag 0 are zeros.
template <int Stride, int Ways>
struct Lags {
  const float* differences;
  const float* sums;

  SPECTRAL_INLINE float difference(Int64 lag) const { return differences[lag * Stride]; }

  SPECTRAL_INLINE float mean(Int64 lag) const {
    float sum = 0;
    SPECTRAL_UNROLL
    for (Int64 way = 0; way < Ways; ++way) sum += sums[(lag - way) * Stride];
    return sum / static_cast<float>(lag);
  }
};

template <class Lags>
struct Yin {
  const YinShape shape;
  const YinValues& values;
  const Lags lags;
  float variance;  // Of the frame.

  // A sharp dip between two lags is far deeper than either. This errs on the deep side.
  SPECTRAL_INLINE float rough_depth(int lag) const {
    const float before = lags.difference(lag - 1);
    const float own = lags.difference(lag);
    const float after = lags.difference(lag + 1);
    if (!(own < before && own <= after && own < kShallowestDip * variance)) return kNoDip;
    const float mean = lags.mean(lag);
    // With a lower mean there is nothing but rounding errors.
    if (!(own < 0.8F * mean && mean > 1e-3F * variance)) return kNoDip;
    float bottom = own - 0.6F * fabsf(before - after);
    // Three lags say little of what lies near half the rate.
    if (bottom > 0 && before - 2 * own + after > 0.5F * mean) bottom = lesser(bottom, bottom_near(lag).difference);
    return greater(bottom, 0.0F) / mean;
  }

  // Fills `slot` with the frequency, 0, the level, no phase and the clarity. With lag 0 there is no pitch.
  SPECTRAL_INLINE void describe(int lag, float* slot) const {
    for (int at = 0; at < kPitchFloats; ++at) slot[at] = not_a_number();
    if (lag == 0) return;
    const Bottom first = bottom_near(lag);
    const float depth = greater(first.difference, 0.0F) / lags.mean(lag);
    const float hz = values.rate / period_from(first);
    const float held = clamp(hz, values.min_frequency, values.max_frequency);
    if (!(depth <= values.max_depth && fabsf(hz - held) < 1e-3F * hz)) return;
    slot[0] = held;
    slot[1] = 0;
    slot[2] = kDbPerOctave * quick_log2(2 * variance);
    slot[4] = 1 - depth;
  }

  struct Bottom {
    float lag;
    float difference;
  };

  static SPECTRAL_INLINE Bottom parabola(float before, float own, float after) {
    const float offset = clamp(0.5F * (before - after) / greater(before - 2 * own + after, 1e-37F), -1, 1);
    return {offset, own - 0.25F * (before - after) * offset};
  }

  SPECTRAL_INLINE Bottom bottom_near(int lag) const {
    const float middle = lags.difference(lag);
    // A parabola follows a wide dip more closely than the table does, and takes wider steps to get clear of noise.
    const auto bend = [&](int step) { return lags.difference(lag - step) - 2 * middle + lags.difference(lag + step); };
    if (const float mean = lags.mean(lag); bend(1) < 0.05F * mean) {
      int step = 1;
      while (2 * step <= lesser(lag, kSincReach) && bend(2 * step) < 0.01F * mean) step *= 2;
      const Bottom bottom = parabola(lags.difference(lag - step), middle, lags.difference(lag + step));
      return {static_cast<float>(lag) + bottom.lag * static_cast<float>(step), bottom.difference};
    }
    float points[kSincPoints] = {};
    for (int tap = 0; tap <= 2 * kSincReach; ++tap) {
      const int at = lag + tap - kSincReach;
      const float rise = lags.difference(at < 0 ? -at : at) - middle;
      SPECTRAL_UNROLL
      for (int point = 0; point < kSincPoints; ++point) points[point] += rise * values.table[tap * kSincPoints + point];
    }
    int lowest = 1;
    SPECTRAL_UNROLL
    for (int point = 2; point < kSincPoints - 1; ++point) lowest = points[point] < points[lowest] ? point : lowest;
    const Bottom bottom = parabola(points[lowest - 1], points[lowest], points[lowest + 1]);
    return {static_cast<float>(lag - 1) + (static_cast<float>(lowest) + bottom.lag) * kSincStep,
            middle + bottom.difference};
  }

  // A steady tone dips as far at each multiple of its period, and the last of those gives that most exactly.
  SPECTRAL_INLINE float period_from(Bottom first) const {
    float period = first.lag;
    int periods = 1;
    int lag = 0;
    for (;;) {
      const int more = lesser(3 * periods, static_cast<int>(static_cast<float>(shape.max_lag - 2) / period));
      if (more <= periods) break;
      int next = static_cast<int>(rintf(period * static_cast<float>(more)));
      next += lags.difference(next + 1) < lags.difference(next)   ? 1
              : lags.difference(next - 1) < lags.difference(next) ? -1
                                                                  : 0;
      if (rough_depth(next) > 0.02F) break;
      const float offset = parabola(lags.difference(next - 1), lags.difference(next), lags.difference(next + 1)).lag;
      period = (static_cast<float>(lag = next) + offset) / static_cast<float>(periods = more);
    }
    return periods == 1 ? period : bottom_near(lag).lag / static_cast<float>(periods);
  }
};

}  // namespace spectral
