#pragma once

#include <spectral/choices.h>

#include <limits>

namespace spectral {

// Spectra to mel bands of their power, or to the cepstrum of those.
struct Mel {
  int bands = 80;
  double min_frequency = -std::numeric_limits<double>::infinity();
  double max_frequency = std::numeric_limits<double>::infinity();
  MelScale scale = MelScale::slaney;
  MelNorm norm = MelNorm::slaney;
  Output output = Output::power;
  double floor = 1e-10;
  double gain = 1;
  int cepstrum = 0;

  bool operator==(const Mel&) const = default;
};

}  // namespace spectral
