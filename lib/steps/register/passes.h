// The grid passes of a registration.
#pragma once

#include "steps/rasters/raster.h"

namespace spectral {

// Puts a window on the part that two pictures share, and pads with zeros. The windows of both lie on the same things
// of the scene, so that they do not pull the peak toward zero.
struct TaperPass : RasterPass {
  static constexpr const char* kHeader = "steps/register/passes.h";
  static constexpr const char* kName = "TaperPass";

  Raster from;
  const Complex<float>* shift = nullptr;  // Of the second picture, as far as is known. Null is none.
  float sign = 1;                         // -1 for the reference.

  // It rises over an eighth of its length at each end.
  static SPECTRAL_INLINE float window(int pixel, float shift, int length) {
    const float place = static_cast<float>(pixel) + 0.5F - greater(shift, 0.0F);
    const float span = static_cast<float>(length) - fabsf(shift);
    const float share = clamp(lesser(place, span - place) * (8 / greater(span, 1.0F)), 0, 1);
    return share * share * (3 - 2 * share);
  }

  SPECTRAL_INLINE void run(int x, int y) const {
    const Complex<float> own =
        shift != nullptr ? Complex<float>{sign * shift->re, sign * shift->im} : Complex<float>{0, 0};
    to.line(y)[x] = x < from.width && y < from.height
                        ? from.line(y)[x] * window(x, own.re, from.width) * window(y, own.im, from.height)
                        : 0;
  }
};

// Takes the shift from a peak. Without a peak there is none.
struct ShiftPass {
  static constexpr const char* kHeader = "steps/register/passes.h";
  static constexpr const char* kName = "ShiftPass";

  const float* peak = nullptr;
  Complex<float>* shift = nullptr;

  static constexpr int columns() { return 1; }
  static constexpr int lines() { return 1; }

  SPECTRAL_INLINE void run(int /*x*/, int /*y*/) const {
    *shift = peak[2] == peak[2] ? Complex<float>{peak[0], peak[1]} : Complex<float>{0, 0};
  }
};

}  // namespace spectral
