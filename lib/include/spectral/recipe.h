// A recipe is a plain value: a source of rows and the steps that they go through.
// Members mean what the element properties of the same names mean.
#pragma once

#include <spectral/layout.h>

#include <cstdint>
#include <limits>
#include <variant>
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

  bool operator==(const Frames&) const = default;
};

// A component's value is `bits` bits of a word, from bit `shift` up. All ones is full scale.
struct Component {
  int width = 1;
  int height = 1;
  int pixel_stride = 1;  // In bytes.
  int bits = 8;
  int shift = 0;
  int plane = 0;   // Components of one plane share their lines,
  int offset = 0;  // in which the first pixel's word lies so many bytes in.

  bool operator==(const Component&) const = default;
};

struct Picture {
  PixelWord word = PixelWord::u8;
  bool rgb = false;                   // Whether the components start with red, green and blue, rather than with luma.
  std::vector<Component> components;  // At most four.

  bool operator==(const Picture&) const = default;
};

// Overlapped, windowed and zero-padded tiles of a picture.
struct Tiles {
  Picture picture;
  int tile_width = 32;
  int tile_height = 0;
  double overlap = 0;
  int step_x = 0;
  int step_y = 0;
  int fft_width = 0;
  int fft_height = 0;
  Window window{WindowKind::rectangular};
  Edges edges = Edges::drop;
  std::vector<int> components;  // Their numbers in the picture. Empty takes luma.
  bool remove_mean = false;

  bool operator==(const Tiles&) const = default;
};

// Rows that lie in memory already, as an earlier recipe gave them.
struct Rows {
  Layout layout;
};

// Frames to bins.
struct Fft {
  Output output = Output::complex;
  Scaling scaling = Scaling::none;
  double min_db = -200;
  double min_frequency = -std::numeric_limits<double>::infinity();
  double max_frequency = std::numeric_limits<double>::infinity();
};

// Bins to their strongest peaks. All but `max_peaks` can change without a new plan.
struct Peaks {
  int max_peaks = 1;
  double threshold = -120;
  double prominence = 0;
  int min_distance = 0;
  double min_frequency = -std::numeric_limits<double>::infinity();
  double max_frequency = std::numeric_limits<double>::infinity();
  Interpolation interpolation = Interpolation::parabolic;
  bool ignore_dc = true;
  double max_lag = std::numeric_limits<double>::infinity();
};

// Complex bins to complex bins. All but `mode` and the taps can change without a new plan.
struct Filter {
  FilterMode mode = FilterMode::band;
  double min_frequency = -std::numeric_limits<double>::infinity();
  double max_frequency = std::numeric_limits<double>::infinity();
  bool invert = false;
  double sigma = 0.01;
  std::vector<std::vector<float>> taps;  // One set for all channels, or one for each.
  // Empty, or for IQ the imaginary parts of `taps`, in the same shape.
  std::vector<std::vector<float>> imaginary_taps{};
};

// Complex bins back to the frames that they came from. Bins that were cut off count as zeros.
struct Ifft {};

// Spectra to mel bands of their power.
struct Mel {
  int bands = 80;
  double min_frequency = -std::numeric_limits<double>::infinity();
  double max_frequency = std::numeric_limits<double>::infinity();
  MelScale scale = MelScale::slaney;
  MelNorm norm = MelNorm::slaney;
  Output output = Output::power;
  double floor = 1e-10;
};

// 1-D bins to the highest level in each of some ranges of them, in dB: in dBFS for spectra without a scaling.
struct Pool {
  struct Range {
    int first = 0;
    int count = 1;
  };
  std::vector<Range> ranges;
};

// Complex spectra in memory to their correlations with reference spectra. It is the first step on Rows.
struct Correlate {
  Reference reference = Reference::previous;
  Weighting weighting = Weighting::none;
};

// All the frames of a run to one, as the last step. Each row has the sum or the maximum of the finite rows, or their
// exponential average from a start at zero, and then their count. Spectra and mel bands are taken as power.
struct Average {
  AverageMode mode = AverageMode::mean;
  double alpha = 0.1;
};

using Source = std::variant<Frames, Tiles, Rows>;
using Step = std::variant<Fft, Peaks, Filter, Ifft, Mel, Pool, Correlate, Average>;

struct Recipe {
  Source source;
  std::vector<Step> steps;
};

// What `recipe` gives. Throws SettingsError if it cannot work; allocates nothing large.
SPECTRAL_API Layout layout_of(const Recipe& recipe);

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
