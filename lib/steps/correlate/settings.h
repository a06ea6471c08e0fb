#pragma once

#include <spectral/choices.h>

namespace spectral {

// Complex spectra to their correlations with reference spectra. In a Plan it is the first step, on Rows.
struct Correlate {
  Reference reference = Reference::previous;
  Weighting weighting = Weighting::none;

  bool operator==(const Correlate&) const = default;
};

}  // namespace spectral
