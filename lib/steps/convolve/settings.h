#pragma once

#include <memory>
#include <string>
#include <vector>

#include "../overlap_add/settings.h"

namespace spectral {

struct Table;

// A signal through impulse responses, to interleaved floats. It is the only step of a Stream, and frames_for() gives
// the source.
struct Convolve {
  // One response for all channels, or one for each. More are a matrix: the first input's to each output, and so on.
  std::vector<std::vector<float>> taps{};
  std::string location{};  // In their place: a sound file or a .npy file.
  int block_size = 256;
  double wet = 1;
  double dry = 0;
  int outputs = 0;
  Ringing tail = Ringing::drop;
  std::shared_ptr<const Table> responses{};  // The library's own.

  bool operator==(const Convolve&) const = default;
};

}  // namespace spectral
