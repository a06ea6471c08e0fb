// The peak search step, for correlations.
#pragma once

#include <spectral/recipe.h>

#include <algorithm>

#include "steps/surface/surface_rules.h"

namespace spectral {

struct SurfaceStage {
  SurfaceShape shape;
  SurfaceValues values;
};

inline Int64 row_bytes(const SurfaceStage& stage) { return Int64{16} * stage.shape.max_peaks; }

inline SurfaceStage surface_stage(const Peaks& peaks, const Layout& input) {
  const double lag = std::min(peaks.max_lag * input.rate, 1e9);
  return {{input.x.fft_size, input.y.fft_size, input.iq, input.weighting == Weighting::phase, peaks.max_peaks},
          {static_cast<float>(std::clamp(peaks.threshold, -1e30, 1e30)), static_cast<float>(lag * lag),
           1 / static_cast<float>(input.rate), peaks.min_distance, peaks.interpolation == Interpolation::parabolic}};
}

}  // namespace spectral
