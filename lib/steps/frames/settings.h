#pragma once

#include <spectral/layout.h>

#include <cstdint>
#include <string>
#include <vector>

namespace spectral {

struct Signal {
  SampleFormat format = SampleFormat::f32;
  int channels = 1;
  int rate = 1;
  bool planar = false;

  bool operator==(const Signal&) const = default;
};

// Overlapped, windowed and zero-padded frames of a signal.
struct Frames {
  Signal signal;
  int frame_size = 2048;
  double overlap = 0.75;
  int hop_size = 0;
  int fft_size = 0;
  Window window;
  WindowAlign window_align = WindowAlign::start;
  bool center = true;
  PadMode pad_mode = PadMode::zero;
  Tail tail = Tail::drop;
  std::vector<int> channels;  // Empty takes all. With `iq` these number the pairs.
  bool mix = false;           // One row a frame: the mean of all channels.
  bool iq = false;
  double center_frequency = 0;
  bool remove_mean = false;
  double pre_emphasis = 0;
  std::string window_location{};  // A .npy file, in place of `window`.

  bool operator==(const Frames&) const = default;
};

// The frames in a signal of `length` samples. Unless it has `ended`, only those that later samples cannot change.
SPECTRAL_API std::int64_t frame_count(const Frames& frames, std::int64_t length, bool ended = true);

struct SampleRange {
  std::int64_t begin = 0;
  std::int64_t end = 0;
};

// The samples that `count` frames from `first` on read, in a signal of `length` samples.
SPECTRAL_API SampleRange samples_read(const Frames& frames, std::int64_t first, std::int64_t count,
                                      std::int64_t length);

}  // namespace spectral
