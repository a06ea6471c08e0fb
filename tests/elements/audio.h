// The signal that most element tests feed.
#pragma once

#include "elements/chain.h"
#include "elements/launch.h"
#include "support/checks.h"

namespace spectral::test {

// A sample is a millisecond.
constexpr Signal kMono{.rate = 1000};

inline Bytes samples(const std::vector<double>& values) {
  Channels signal{values};
  return encode(Frames{}, signal);
}

// first, first + 1, ...
inline Bytes ramp(int first, int count) {
  std::vector<double> values(count);
  for (double& value : values) value = first++;
  return samples(values);
}

}  // namespace spectral::test
