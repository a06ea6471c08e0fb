// The peak search step.
#pragma once

#include <spectral/recipe.h>

#include "steps/peaks/rules.h"

namespace spectral {

struct PeakStage {
  PeakShape shape;
  PeakValues values;
};

inline Int64 row_bytes(const PeakStage& stage) { return Int64{16} * stage.shape.max_peaks; }

Layout step_layout(const Peaks& peaks, const Layout& input);
PeakStage peak_stage(const Peaks& peaks, const Layout& input);

}  // namespace spectral
