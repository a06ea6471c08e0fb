#pragma once

#include <string>

namespace spectral {

// Frames to their fundamental frequency, as one peak with a clarity. frames_for() gives the source.
struct Pitch {
  double min_frequency = 50;
  double max_frequency = 2000;
  int hop_size = 0;
  double min_clarity = 0.57;
  std::string channels = "all";

  bool operator==(const Pitch&) const = default;
};

}  // namespace spectral
