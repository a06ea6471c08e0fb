#pragma once

#include <spectral/choices.h>

#include <limits>

namespace spectral {

// Bins to their strongest peaks. All but `max_peaks`, `floor_bins`, `ratio`, whether there is an `snr` and whether
// the interpolation is `dft` can change without a new plan.
struct Peaks {
  int max_peaks = 1;
  double threshold = -120;
  double prominence = 0;
  int min_distance = 0;
  double min_frequency = -std::numeric_limits<double>::infinity();
  double max_frequency = std::numeric_limits<double>::infinity();
  Interpolation interpolation = Interpolation::parabolic;
  bool ignore_dc = true;
  double max_lag = std::numeric_limits<double>::infinity();
  double snr = -std::numeric_limits<double>::infinity();
  int floor_bins = 32;
  bool ratio = false;

  bool operator==(const Peaks&) const = default;
};

}  // namespace spectral
