#pragma once

#include <spectral/choices.h>

#include <limits>

namespace spectral {

enum class CorrelateOutput { correlation, cross_spectrum };

// Complex spectra to their correlations or cross spectra with reference spectra.
// In a Plan it is the first step, on Rows.
struct Correlate {
  Reference reference = Reference::previous;
  Weighting weighting = Weighting::none;
  CorrelateOutput output = CorrelateOutput::correlation;
  double min_frequency = -std::numeric_limits<double>::infinity();
  double max_frequency = std::numeric_limits<double>::infinity();
  double regularization = 0;

  bool operator==(const Correlate&) const = default;
};

}  // namespace spectral
