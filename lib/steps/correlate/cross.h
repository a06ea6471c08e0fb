// The cross spectrum of two rows, on the CPU and the GPU alike.
#pragma once

#include "steps/fft/passband.h"

namespace spectral {

struct CrossShape {
  BinShape bins;
  int dimensions = 1;
  int together = 1;  // The input's rows in a frame, or for `channel` in a frame or tile.
  Reference reference = Reference::previous;
  Weighting weighting = Weighting::none;
  int is_inverted = 1;  // Whether an inverse transform follows.

  bool operator==(const CrossShape&) const = default;
};

// Whether weigh_cross() makes use of a scale.
constexpr bool needs_energies(const CrossShape& shape) {
  return shape.is_inverted || shape.weighting != Weighting::none;
}

// Whether what it gives is then divided by the total of its share_of_height().
constexpr bool needs_total(const CrossShape& shape) {
  return shape.is_inverted && shape.weighting == Weighting::partial;
}

struct CrossArgs {
  const Complex<float>* data = nullptr;
  const Complex<float>* reference = nullptr;
  float self_conjugate_power = 1;  // Undoes the scaling that those bins alone have.
  Passband band;                   // For partial whitening.
  float regularization = 0;
};

// The two spectra of a row of the result.
struct CrossPair {
  const Complex<float>* own;
  const Complex<float>* reference;
};

SPECTRAL_INLINE CrossPair cross_pair(const CrossShape& shape, const CrossArgs& args, unsigned row) {
  const bool by_channel = shape.reference == Reference::channel;
  const unsigned each = shape.together - (by_channel ? 1 : 0);
  const Int64 group = Int64{row / each} * shape.together * (shape.reference == Reference::pair ? 2 : 1);
  const Int64 bins = row_bins(shape.bins);
  if (by_channel) return {args.data + (group + 1 + row % each) * bins, args.data + group * bins};
  return {args.data + (group + row % each) * bins,
          args.reference + ((shape.reference == Reference::first ? 0 : group) + row % each) * bins};
}

// Whether the bins of a column also stand for others, which the row leaves out.
constexpr bool has_mirror(const BinShape& bins, int column) {
  return !bins.transform.iq && (column + bins.first != 0) & (2 * (column + bins.first) != bins.transform.width);
}

// One bin's product, and its shares of the energy of each whole spectrum.
struct CrossBin {
  Complex<float> product;
  float own;
  float reference;
};

SPECTRAL_INLINE CrossBin cross_bin(const CrossShape& shape, const CrossArgs& args, const CrossPair& pair, int position,
                                   int column) {
  const Complex<float> a = pair.own[position];
  const Complex<float> b = pair.reference[position];
  const float gain = shape.bins.one_sided && is_self_conjugate(shape.bins, position) ? args.self_conjugate_power : 1;
  const float sides = has_mirror(shape.bins, column) ? 2 : gain;
  return {{gain * (a.re * b.re + a.im * b.im), gain * (a.im * b.re - a.re * b.im)},
          sides * (a.re * a.re + a.im * a.im),
          sides * (b.re * b.re + b.im * b.im)};
}

// What makes the correlation of equal rows 1. It is 0 if either is empty, and NaN if either is not finite.
SPECTRAL_INLINE float cross_scale(float own, float reference) {
  const float norm = sqrtf(own) * sqrtf(reference);
  return (norm > 1e-37F ? 1 / norm : 0) + norm * 0;
}

// Scaled for any inverse transform, which divides by nothing. A bin that holds no more than rounding errors is empty.
SPECTRAL_INLINE Complex<float> weigh_cross(const CrossShape& shape, const CrossArgs& args, Complex<float> product,
                                           float scale, int x, int y) {
  if (!needs_energies(shape)) return product;
  if (shape.weighting == Weighting::none) return {product.re * scale, product.im * scale};
  const auto points = static_cast<float>(shape.bins.transform.width * shape.bins.transform.height);
  const Complex<float> bin{product.re * scale * points, product.im * scale * points};
  const float power = bin.re * bin.re + bin.im * bin.im;
  // In 2-D the errors of a strong bin gather along its row and its column, and so grow with the side.
  const TransformShape& transform = shape.bins.transform;
  const float least =
      transform.height > 1 ? 2e-12F * static_cast<float>(greater(transform.width, transform.height)) : 1e-13F;
  const float divisor = shape.weighting == Weighting::partial
                            ? (sqrtf(power) + args.regularization) / (1 + args.regularization)
                            : sqrtf(power) * (shape.is_inverted ? points : 1);
  const bool is_kept = shape.weighting != Weighting::partial || args.band.holds(shape.bins, shape.dimensions, x, y);
  const float gain = is_kept && power > least * least ? 1 / divisor : 0;
  return {bin.re * gain, bin.im * gain};
}

// What a weighed bin adds to the correlation where all bins agree on the lag.
SPECTRAL_INLINE float share_of_height(const CrossShape& shape, Complex<float> bin, int x) {
  return (has_mirror(shape.bins, x) ? 2.0F : 1.0F) * sqrtf(bin.re * bin.re + bin.im * bin.im);
}

SPECTRAL_INLINE Complex<float> over_total(Complex<float> bin, float total) {
  const float gain = total > 1e-37F ? 1 / total : 0;
  return {bin.re * gain, bin.im * gain};
}

}  // namespace spectral
