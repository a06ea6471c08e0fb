// The inverse transform is the forward one between two unfoldings, on the CPU and the GPU alike.
//
// A real row's bins X unfold to its Hartley transform, the real row with Re X - Im X at k and Re X + Im X at -k, and
// the Hartley transform is its own inverse. A complex row's bins unfold to their conjugates.
#pragma once

#include "steps/fft/bins.h"

namespace spectral {

struct UnfoldShape {
  BinShape bins;
  int dimensions = 1;
  int as_transformed = 0;  // Whether the bins are in a transform's own order, and so as symmetric as it left them.
  int centered = 0;        // Whether the result is shifted as by numpy.fft.fftshift.

  bool operator==(const UnfoldShape&) const = default;
};

struct UnfoldValues {
  float gain = 1;
  float self_conjugate_gain = 1;
};

// Where index `k` of an axis goes in the result. `k` may be `size`, for 0.
constexpr int unfolded_index(const UnfoldShape& shape, int k, int size) {
  if (shape.centered) k += size / 2;
  return k >= size ? k - size : k;
}

// The column, in the DFT's own order, of column `x` of a row of bins.
constexpr int dft_column(const UnfoldShape& shape, int x) {
  return shape.as_transformed ? x : transform_index(shape.bins, x);
}

// Columns 0 and Nyquist of a real transform hold their own mirror images.
constexpr bool is_own_mirror(const TransformShape& shape, int column) {
  return (column == 0) | (2 * column == shape.width);
}

SPECTRAL_INLINE float unfold_gain(const UnfoldShape& shape, const UnfoldValues& values, int position) {
  return shape.bins.one_sided && is_self_conjugate(shape.bins, position) ? values.self_conjugate_gain : values.gain;
}

// The bin at column x and line y of a row. As in numpy.fft.irfft2, where a user has made a bin differ from its mirror
// image, their mean counts.
SPECTRAL_INLINE Complex<float> symmetric_bin(const UnfoldShape& shape, const float* row, int x, int y) {
  const int height = shape.bins.transform.height;
  const float* const bin = row + 2 * (Int64{y} * shape.bins.width + x);
  if (shape.bins.transform.iq || !is_own_mirror(shape.bins.transform, x + shape.bins.first)) return {bin[0], bin[1]};
  const float* const mirror = row + 2 * (Int64{y == 0 ? 0 : height - y} * shape.bins.width + x);
  return {0.5F * (bin[0] + mirror[0]), 0.5F * (bin[1] - mirror[1])};
}

}  // namespace spectral
