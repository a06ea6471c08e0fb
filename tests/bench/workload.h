// What the benchmark transforms, and the check that every timed result has to pass.
#pragma once

#include <spectral/plan.h>

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "support/signals.h"

namespace spectral::bench {

// How peers cut the input into rows. Row r starts at line r / columns * step and element r % columns * step.
// An element is a float or a byte, and an IQ sample is two.
struct Cut {
  int width = 1;
  int height = 1;
  int fft_width = 1;
  int step = 1;
  int columns = 1;
  int rows = 1;
  int stride = 0;
  bool bytes = false;
  bool iq = false;

  int floats() const { return fft_width * height; }
  int bins() const { return (iq ? fft_width / 2 : fft_width / 2 + 1) * height; }
  // The transform's sides, outermost first.
  std::vector<int> shape() const {
    return height > 1 ? std::vector{height, fft_width} : std::vector{iq ? bins() : fft_width};
  }
  std::int64_t start(std::int64_t row) const { return row / columns * step * stride + row % columns * step; }
};

// Copies the floats of one row of a result.
using RowReader = std::function<void(std::int64_t row, std::span<float> floats)>;

inline RowReader host_reader(const void* result) {
  return [result](std::int64_t row, std::span<float> floats) {
    std::copy_n(static_cast<const float*>(result) + row * floats.size(), floats.size(), floats.begin());
  };
}

class Workload {
 public:
  // A standard name, frames:SIZE:HOP:FFT:COUNT, iq:SIZE:HOP:FFT:COUNT, tiles:SIZE:STEP:WIDTH:HEIGHT or
  // pictures:WIDTH:HEIGHT:COUNT.
  explicit Workload(const std::string& name);
  static std::vector<std::string> standard_names();

  // `data` is where a copy of `input` lies.
  Input view(const void* data) const;

  // Each throws unless rows spread over the whole result match FFTW in double precision.
  void check_spectra(const std::string& who, const RowReader& read, bool shifted = false) const;
  void check_decibels(const RowReader& read) const;
  void check_peaks(const RowReader& read, const Peaks& peaks = {}) const;
  void check_strongest_bins(const RowReader& read) const;

  std::string name;
  Source source;
  Cut cut;
  test::Bytes input;
  std::vector<float> window;  // For a line of elements, with the scale of bytes.

 private:
  void make_frames(bool iq, int size, int hop, int fft_size, int count);
  void make_tiles(int tile_width, int tile_height, int step, int width, int height);
  void make_reference(const Window& kind);
  std::vector<float> checked_rows(const RowReader& read, int floats) const;

  std::vector<std::int64_t> checked_;
  test::Table spectra_;
};

}  // namespace spectral::bench
