#pragma once

#include <complex>
#include <cstddef>
#include <vector>

namespace spectral::gst {

// No frame has room for more.
constexpr std::size_t kMaxTaps = 1 << 24;

// The numbers in a file of taps, row by row. A row is one tap of every channel.
struct TapTable {
  std::vector<std::complex<float>> values;
  std::size_t columns = 1;
  bool is_complex = false;
  bool may_be_transposed = false;  // Unlike a sound file, an array does not say which axis counts the channels.
};

}  // namespace spectral::gst
