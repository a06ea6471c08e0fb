// The inverse FFT step.
#pragma once

#include <spectral/recipe.h>

#include "steps/inverse/unfold.h"

namespace spectral {

struct UnfoldStage {
  UnfoldShape shape;
  UnfoldValues values;
};

inline Int64 row_bytes(const UnfoldStage& stage) {
  const TransformShape& transform = stage.shape.bins.transform;
  return Int64{transform.iq ? 8 : 4} * transform.width * transform.height;
}

Layout step_layout(const Ifft& ifft, const Layout& input);

// What comes before the transform, and after it.
UnfoldStage first_unfolding(const Layout& input);
// Of cross spectra, which are scaled already.
UnfoldStage cross_unfolding(const Layout& input);
UnfoldStage last_unfolding(const Layout& input, bool centered);

}  // namespace spectral
