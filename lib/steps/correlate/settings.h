#pragma once

#include <spectral/choices.h>

namespace spectral {

enum class CorrelateOutput { correlation, cross_spectrum };

// Complex spectra to their correlations or cross spectra with reference spectra.
// In a Plan it is the first step, on Rows.
struct Correlate {
  Reference reference = Reference::previous;
  Weighting weighting = Weighting::none;
  CorrelateOutput output = CorrelateOutput::correlation;

  bool operator==(const Correlate&) const = default;
};

}  // namespace spectral
