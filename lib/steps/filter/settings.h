#pragma once

#include <spectral/choices.h>

#include <limits>
#include <memory>
#include <string>
#include <vector>

namespace spectral {

struct Table;

// Complex bins to complex bins. The band, `sigma` and `reduction` can change without a new plan.
// A Wiener filter with a `sigma` of -1 or a `depth` reads other rows than its own, and so needs a Stream.
struct Filter {
  FilterMode mode = FilterMode::band;
  double min_frequency = -std::numeric_limits<double>::infinity();
  double max_frequency = std::numeric_limits<double>::infinity();
  bool invert = false;
  double sigma = 0.01;
  std::vector<std::vector<float>> taps;  // One set for all channels, or one for each. For tiles, the kernel's lines.
  // Empty, or for IQ the imaginary parts of `taps`, in the same shape.
  std::vector<std::vector<float>> imaginary_taps{};
  std::string taps_location{};  // In place of both: a .npy file, a sound or a picture.
  double reduction = 20;
  int depth = 1;
  double regularization = 0.01;
  std::string mask_location{};
  std::shared_ptr<const Table> mask{};  // The library's own.

  bool operator==(const Filter&) const = default;
};

}  // namespace spectral
