// The manual's formulas in double precision, written for clarity and sharing no code with the library.
#pragma once

#include <spectral/recipe.h>

#include <array>
#include <complex>
#include <span>
#include <vector>

namespace spectral::test {

using Value = std::complex<double>;
using Row = std::vector<Value>;
using Channels = std::vector<std::vector<double>>;  // [channel][sample], with full scale 1.

// Rows of `height` x `width` values, and what a transform of them has to know.
struct Table {
  int width = 1;
  int height = 1;
  bool iq = false;
  int dimensions = 1;
  double rate = 1;
  double center_frequency = 0;
  double window_sum = 0;
  double window_squares = 0;
  int center_x = 0;
  int center_y = 0;
  std::vector<Row> rows;
};

std::vector<double> reference_window(const Window& window, int size);
// numpy.pad's index, for mode `reflect`.
std::int64_t mirrored(std::int64_t index, std::int64_t length);

Table reference_frames(const Frames& frames, const Channels& signal);
// One component of a picture, with full scale 1.
struct Image {
  int width = 0;
  int height = 0;
  std::vector<double> pixels;

  bool operator==(const Image&) const = default;
};

Table reference_tiles(const Tiles& tiles, const std::vector<Image>& picture);
// Each row's whole two-sided DFT, by FFTW.
Table reference_dft(const Table& frames);
// What cudafft gives for `spectra`.
std::vector<Row> reference_bins(const Table& spectra, const Fft& fft);
// What cudapeak gives: x, y, level and phase for each slot of each row.
std::vector<std::array<double, 4>> reference_peaks(const Table& spectra, const Fft& fft, const Peaks& peaks);

// The floats that `rows` are in memory.
std::vector<double> flatten(const std::vector<Row>& rows, bool is_complex);
// The norm of the difference over that of `expected`. Infinite if the sizes differ or anything is NaN.
double relative_error(std::span<const float> actual, std::span<const double> expected);

}  // namespace spectral::test
