#pragma once

namespace spectral {

// Pictures to the same pictures with less noise. It is the only step of a Stream, and tiles_for() gives the source.
struct Denoise {
  double sigma = -1;
  int depth = 5;

  bool operator==(const Denoise&) const = default;
};

}  // namespace spectral
