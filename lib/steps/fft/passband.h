// Which bins lie between two frequencies, on the CPU and the GPU alike.
#pragma once

#include "steps/fft/bins.h"

namespace spectral {

// Positions in the row, or in 2-D the squares of cycles a pixel.
struct Passband {
  float low = 0;
  float high = 0;

  SPECTRAL_INLINE bool holds(const BinShape& bins, int dimensions, int x, int y) const {
    const float fx = static_cast<float>(x) * (1 / static_cast<float>(bins.transform.width));
    const float fy =
        static_cast<float>(lesser(y, bins.transform.height - y)) * (1 / static_cast<float>(bins.transform.height));
    const float place = dimensions == 1 ? static_cast<float>(x) : fx * fx + fy * fy;
    return (place >= low) & (place <= high);
  }

  bool operator==(const Passband&) const = default;
};

}  // namespace spectral
