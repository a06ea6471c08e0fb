// The averaging step. Its stage makes parts, which a plan then joins.
#pragma once

#include <spectral/recipe.h>

#include "steps/average/fold.h"

namespace spectral {

struct FoldStage {
  FoldShape shape;
  FoldValues values;
};

inline Int64 row_bytes(const FoldStage& stage) { return 4 * (Int64{stage.shape.length} + 1); }

Layout step_layout(const Average& average, const Layout& input);
FoldStage fold_stage(const Average& average, const Layout& input, const Layout& output);

}  // namespace spectral
