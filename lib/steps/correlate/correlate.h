// The correlation step. Its cross spectra are the source of a program, which transforms them back.
#pragma once

#include <spectral/recipe.h>

#include "steps/correlate/cross.h"

namespace spectral {

struct CrossSource {
  CrossShape shape;
  float self_conjugate_power = 1;

  bool operator==(const CrossSource&) const = default;
};

inline Int64 row_bytes(const CrossSource& source) { return Int64{8} * row_bins(source.shape.bins); }

Layout step_layout(const Correlate& correlate, const Layout& input);
CrossSource cross_source(const Correlate& correlate, const Layout& input);

}  // namespace spectral
