#pragma once

#include <spectral/choices.h>

#include <memory>
#include <string>
#include <vector>

namespace spectral {

struct Table;

// Pictures of particles to a full grid of vectors, as peaks with the extra values `ratio` and `valid`. It is the only
// step of a Stream, and tiles_for() gives the source.
struct Piv {
  std::vector<int> passes{64, 32, 16, 16};
  double overlap = 0.5;
  Reference reference = Reference::pair;
  double median_threshold = 2;
  std::string mask_location{};
  double pixel_size = 1;
  double dt = 1;
  std::shared_ptr<const Table> mask{};  // The library's own.

  bool operator==(const Piv&) const = default;
};

}  // namespace spectral
