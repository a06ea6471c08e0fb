// How rows become an average, on the CPU and the GPU alike.
//
// A *part* stands for some consecutive frames of one channel: the floats of their average, and then their count.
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

// Joins parts [count][channels] to `totals`, unless this `starts` them, and also writes those to `output`.
struct JoinArgs {
  const float* parts = nullptr;
  double* totals = nullptr;
  float* output = nullptr;
  int count = 0;
  int channels = 1;
  int starts = 0;
  float log2_decay = 0;
};

constexpr int kJoinSide = 32;  // A block of the GPU joins so many floats, each in so many stretches.

constexpr float empty_fold(AverageMode mode) { return mode == AverageMode::max ? -3e38F : 0; }

SPECTRAL_INLINE float fold_value(AverageMode mode, float part, float value, float alpha) {
  return mode == AverageMode::mean  ? part + value
         : mode == AverageMode::max ? greater(part, value)
                                    : part + alpha * (value - part);
}

// What remains of an exponential average after `count` more frames.
SPECTRAL_INLINE double fold_decay(AverageMode mode, double count, float log2_decay) {
  return mode == AverageMode::exponential ? exp2(count * log2_decay) : 1;
}

SPECTRAL_INLINE double join_value(AverageMode mode, double earlier, double later, double decay) {
  return mode == AverageMode::max ? greater(earlier, later) : earlier * decay + later;
}

}  // namespace spectral
