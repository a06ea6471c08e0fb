// The step that filters complex bins.
#pragma once

#include <spectral/recipe.h>

#include <vector>

#include "steps/filter/gains.h"

namespace spectral {

struct FilterStage {
  FilterShape shape;
  FilterValues values;
  std::vector<float> table;
};

inline Int64 row_bytes(const FilterStage& stage) { return Int64{8} * row_bins(stage.shape.bins); }

Layout step_layout(const Filter& filter, const Layout& input);
FilterStage filter_stage(const Filter& filter, const Layout& input);

}  // namespace spectral
