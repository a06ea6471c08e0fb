#pragma once

#include <spectral/choices.h>

#include <limits>
#include <string>
#include <vector>

namespace spectral {

// Complex bins to complex bins. All but `mode` and the taps can change without a new plan.
// A Wiener filter with a `sigma` of -1 learns the noise from earlier frames, and so needs a Stream.
struct Filter {
  FilterMode mode = FilterMode::band;
  double min_frequency = -std::numeric_limits<double>::infinity();
  double max_frequency = std::numeric_limits<double>::infinity();
  bool invert = false;
  double sigma = 0.01;
  std::vector<std::vector<float>> taps;  // One set for all channels, or one for each.
  // Empty, or for IQ the imaginary parts of `taps`, in the same shape.
  std::vector<std::vector<float>> imaginary_taps{};
  std::string taps_location{};  // In place of both: a sound file or a .npy file.
  double reduction = 20;

  bool operator==(const Filter&) const = default;
};

}  // namespace spectral
