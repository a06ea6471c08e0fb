#pragma once

#include <spectral/choices.h>

#include <limits>

namespace spectral {

// Frames to bins.
struct Fft {
  Output output = Output::complex;
  Scaling scaling = Scaling::none;
  double min_db = -200;
  double min_frequency = -std::numeric_limits<double>::infinity();
  double max_frequency = std::numeric_limits<double>::infinity();

  bool operator==(const Fft&) const = default;
};

}  // namespace spectral
