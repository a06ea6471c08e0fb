#pragma once

#include <spectral/choices.h>

namespace spectral {

// Many frames to one. Spectra and bands are taken as power, and rows that are not finite are left out.
//
// A Stream gives the average in the input's unit, or as power for complex input. An exponential one starts from the
// first frame.
//
// In a Plan this is the last step, and takes all the frames of a run. Each row has the sum, the extreme, or the
// exponential average from a start at zero, and then the count of its frames. A Plan takes no median.
struct Average {
  AverageMode mode = AverageMode::mean;
  double alpha = 0.1;
  int frames = 0;  // For each result of a Stream. With 0, only flush() and finish() give one.

  bool operator==(const Average&) const = default;
};

}  // namespace spectral
