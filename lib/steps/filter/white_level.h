// The level that stands for white in a picture that does not keep to its format's range, as with 12 bits in 16, or with
// floats of up to 255.
#pragma once

#include "steps/rasters/raster.h"

namespace spectral {

struct WhiteLevel {
  static constexpr int kSamples = 32;  // Along each axis.

  float* tops = nullptr;  // The highest sample of each column. Without them, white is 1.

  SPECTRAL_INLINE float value() const {
    float top = 0;
    for (int column = 0; column < kSamples && tops != nullptr; ++column) top = greater(top, tops[column]);
    return top > 1e-15F && top < 1e15F && (top < 0.25F || top > 2) ? exp2f(ceilf(log2f(top))) : 1;
  }
};

// A point is one of the columns that are sampled.
struct WhitePass : WhiteLevel {
  static constexpr const char* kHeader = "steps/filter/white_level.h";
  static constexpr const char* kName = "WhitePass";

  Raster picture;
  float gain = 1;

  static constexpr int columns() { return kSamples; }
  static constexpr int lines() { return 1; }

  SPECTRAL_INLINE void run(int column, int /*y*/) const {
    float top = 0;
    SPECTRAL_UNROLL
    for (int line = 0; line < kSamples; ++line)
      top = greater(top, fabsf(picture.line(line * picture.height / kSamples)[column * picture.width / kSamples]));
    tops[column] = gain * top;
  }
};

}  // namespace spectral
