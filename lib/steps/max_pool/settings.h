#pragma once

#include <vector>

namespace spectral {

// 1-D bins to the highest level in each of some ranges of them, in dB: in dBFS for spectra without a scaling.
struct MaxPool {
  struct Range {
    int first = 0;
    int count = 1;

    bool operator==(const Range&) const = default;
  };
  std::vector<Range> ranges;

  bool operator==(const MaxPool&) const = default;
};

using Pool = MaxPool;  // Its name in version 0.1.

}  // namespace spectral
