// How rows become an average, on the CPU and the GPU alike.
//
// Frames are summed in an order that depends on their numbers alone: consecutive frames of a channel make a *part*,
// kStretchParts parts a *stretch*, and the stretches the total. In memory a part is its floats, and then its count of
// finite frames. An exponential average is summed with a weight of 1 for the newest frame, and scaled when it is read.
#pragma once

#include "steps/fft/bins.h"

namespace spectral {

struct FoldShape {
  int length = 1;               // Floats in the average.
  Output unit = Output::power;  // The input's. Correlations are taken as they are, like power.
  AverageMode mode = AverageMode::mean;
  int is_complex_correlation = 0;

  bool operator==(const FoldShape&) const = default;
};

struct FoldValues {
  float alpha = 1;
  float log2_decay = 0;  // Of 1 - alpha.
};

constexpr int kPartFrames = 8;
constexpr int kStretchParts = 16;

// One float of an average, or its count: the whole stretches so far, the whole parts after them, and the frames after
// those.
struct Sums {
  double total;
  float stretch;
  float part;
};

// [channels] and [channels][length]. Both are null where there are none.
template <class T>
struct SumsView {
  T* counts = nullptr;
  T* values = nullptr;
};

// Joins rows [row][channels] to the `earlier` sums. The first `singles` rows are parts of one frame each. Any others
// start where a part does, and have `frames_per_part` frames, or for the last what is left.
struct JoinArgs {
  const float* rows = nullptr;
  SumsView<const Sums> earlier;
  SumsView<Sums> later;     // Its values may be the earlier ones, but not its counts.
  float* output = nullptr;  // Takes the average as one part, unless it is null.
  int channels = 1;
  int first = 0;  // The first frame's number in its stretch.
  int frames = 0;
  int singles = 0;
  int frames_per_part = kPartFrames;  // Always kPartFrames if there are singles.
  int parts_per_stretch = kStretchParts;
  FoldValues values;
};

constexpr int kJoinSide = 32;  // A block of the GPU joins so many floats, and so many stretches at a time.

constexpr bool is_extreme(AverageMode mode) { return mode == AverageMode::max || mode == AverageMode::min; }

template <class T>
constexpr T extreme_of(AverageMode mode, T a, T b) {
  return mode == AverageMode::max ? greater(a, b) : lesser(a, b);
}

constexpr float empty_fold(AverageMode mode) {
  return mode == AverageMode::max ? -3e38F : mode == AverageMode::min ? 3e38F : 0;
}
constexpr Sums empty_sums(AverageMode mode) { return {empty_fold(mode), empty_fold(mode), empty_fold(mode)}; }

// a b + c. Several kernels sum the same frames, so on the GPU the compiler gets no choice in how that rounds.
SPECTRAL_INLINE float scaled_sum(float a, float b, float c) {
#ifdef __CUDACC_RTC__
  return __fmaf_rn(a, b, c);
#else
  return a * b + c;
#endif
}

SPECTRAL_INLINE double scaled_sum(double a, double b, double c) { return a * b + c; }

// Adds a frame to a part.
SPECTRAL_INLINE float fold_value(AverageMode mode, float part, float value, float alpha) {
  if (is_extreme(mode)) return extreme_of(mode, part, value);
  if (mode == AverageMode::exponential) part = scaled_sum(part, -alpha, part);
#ifdef __CUDACC_RTC__
  return __fadd_rn(part, value);
#else
  return part + value;
#endif
}

// What remains of an exponential average after `count` more frames.
SPECTRAL_INLINE double fold_decay(AverageMode mode, double count, const FoldValues& values) {
  return mode == AverageMode::exponential ? exp2(count * values.log2_decay) : 1;
}

template <class T>
SPECTRAL_INLINE T join_value(AverageMode mode, T earlier, T later, double decay) {
  return is_extreme(mode) ? extreme_of(mode, earlier, later) : scaled_sum(earlier, static_cast<T>(decay), later);
}

// The decays are those over the frames of the open part, and of the open stretch with that part.
SPECTRAL_INLINE double whole_sum(AverageMode mode, const Sums& sums, double part_decay, double stretch_decay) {
  return join_value(mode, sums.total, join_value<double>(mode, sums.stretch, sums.part, part_decay), stretch_decay);
}

SPECTRAL_INLINE float read_sums(AverageMode mode, const Sums& sums, double part_decay, double stretch_decay,
                                float alpha) {
  const double all = whole_sum(mode, sums, part_decay, stretch_decay);
  return static_cast<float>(mode == AverageMode::exponential ? all * alpha : all);
}

// Turns the sums of a Stream's period into its result, in the unit of its input.
struct FinishArgs {
  const Sums* counts = nullptr;  // Of each row. The sums of all rows follow.
  float* output = nullptr;
  Int64 rows = 0;
  Int64 length = 0;  // Floats in a row.
  AverageMode mode = AverageMode::mean;
  Output unit = Output::power;
  double alpha = 1;
  double min_db = 0;
  FoldValues values;
};

constexpr int kFinishThreads = 256;

SPECTRAL_INLINE double frames_in(const Sums& count) { return count.total + count.stretch + count.part; }

SPECTRAL_INLINE double power_to_unit(Output unit, double min_db, double power) {
  if (unit == Output::power) return power;
  if (unit == Output::magnitude) return sqrt(power);
  if (unit == Output::db) return greater(10 * log10(power), min_db);
  return unit == Output::ln ? log(power) : log10(power);
}

// Floats [begin, end) of one row. A row without a finite frame is NaN.
SPECTRAL_INLINE void finish_sums(const FinishArgs& args, Int64 row, Int64 begin, Int64 end) {
  const AverageMode mode = args.mode;
  const Sums count = args.counts[row];
  const double part_decay = fold_decay(mode, count.part, args.values);
  const double stretch_decay = fold_decay(mode, count.stretch + count.part, args.values);
  const double frames = frames_in(count);
  const double gain = mode == AverageMode::mean ? 1 / frames : is_extreme(mode) ? 1 : args.alpha;
  for (Int64 at = row * args.length + begin; at < row * args.length + end; ++at) {
    const double power = whole_sum(mode, args.counts[args.rows + at], part_decay, stretch_decay) * gain;
    args.output[at] = frames > 0 ? static_cast<float>(power_to_unit(args.unit, args.min_db, power)) : not_a_number();
  }
}

struct UncountValues {
  int length;  // Of a row, without its count.
  AverageMode mode;
};

// One float of the average that a counted row stands for.
SPECTRAL_INLINE float uncounted(const UncountValues& values, const float* row, int at) {
  const float count = row[values.length];
  return count == 0 ? not_a_number() : values.mode == AverageMode::mean ? row[at] / count : row[at];
}

}  // namespace spectral
