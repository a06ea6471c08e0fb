// The steps that fold bins into fewer bands.
#pragma once

#include <spectral/recipe.h>

#include <vector>

#include "steps/bands/band_rules.h"

namespace spectral {

struct BandStage {
  BandShape shape;
  BandValues values;
  std::vector<float> table;
};

inline Int64 row_bytes(const BandStage& stage) { return Int64{4} * stage.shape.bands; }

Layout step_layout(const Mel& mel, const Layout& input);
Layout step_layout(const Pool& pool, const Layout& input);
BandStage band_stage(const Mel& mel, const Layout& input, const Layout& output);
BandStage band_stage(const Pool& pool, const Layout& input, const Layout& output);

}  // namespace spectral
