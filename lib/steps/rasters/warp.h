// The grid pass that resamples a raster along a vector field.
#pragma once

#include "steps/rasters/raster.h"

namespace spectral {

// Places between two pixels for which there are weights.
constexpr int kWarpPhaseBits = 9;
constexpr int kWarpPhases = 1 << kWarpPhaseBits;

// Each pixel becomes the value of `from` at its own place, plus `gain` times the field's vector there.
template <int Taps>
struct WarpPass : RasterPass {
  static constexpr const char* kHeader = "steps/rasters/warp.h";
  static constexpr const char* kName = Taps == 4 ? "WarpPass<4>" : "WarpPass<8>";

  struct alignas(16) Weights {
    float of[Taps];
  };

  Raster from;
  VectorField field;
  Complex<float> gain{1, 1};         // Across and down.
  const Weights* weights = nullptr;  // For each phase.
  int has_zeros_outside = 0;         // Otherwise the edges go on.

  // In phases, and counted so that first_tap() is its whole part.
  static SPECTRAL_INLINE int place_of(int pixel, float shift, int length) {
    const auto most = static_cast<float>(length + Taps);
    const float phases = clamp(shift, -most, most) * kWarpPhases;
    return pixel * kWarpPhases + static_cast<int>(phases + copysignf(0.5F, phases));
  }
  static constexpr int phase_of(int place) { return place & (kWarpPhases - 1); }
  static constexpr int first_tap(int place) { return (place >> kWarpPhaseBits) - (Taps / 2 - 1); }

  SPECTRAL_INLINE bool is_inside(int left, int top) const {
    return (left >= 0) & (left <= from.width - Taps) & (top >= 0) & (top <= from.height - Taps);
  }

  SPECTRAL_INLINE float sample(int across, int down) const {
    const Weights along_x = weights[phase_of(across)];
    const Weights along_y = weights[phase_of(down)];
    const int left = first_tap(across);
    const int top = first_tap(down);
    const auto sum_of = [&](const auto& pixel_at) {
      float sum = 0;
      SPECTRAL_UNROLL
      for (int y = 0; y < Taps; ++y) {
        float line = 0;
        SPECTRAL_UNROLL
        for (int x = 0; x < Taps; ++x) line += along_x.of[x] * pixel_at(x, y);
        sum += along_y.of[y] * line;
      }
      return sum;
    };
    if (is_inside(left, top)) return sum_of([&](int x, int y) { return (from.line(top + y) + left)[x]; });
    return sum_of([&](int x, int y) {
      const int column = greater(lesser(left + x, from.width - 1), 0);
      const int line = greater(lesser(top + y, from.height - 1), 0);
      return has_zeros_outside != 0 && (column != left + x || line != top + y) ? 0 : from.line(line)[column];
    });
  }

  SPECTRAL_INLINE void run(int x, int y) const {
    const Complex<float> vector = field.at(static_cast<float>(x), static_cast<float>(y));
    to.line(y)[x] = sample(place_of(x, gain.re * vector.re, from.width), place_of(y, gain.im * vector.im, from.height));
  }
};

}  // namespace spectral
