// Where a bin lies in a row of bins and what it holds, on the CPU and the GPU alike.
#pragma once

#include "core/transform_shape.h"
#include "core/units.h"

namespace spectral {

// A row of bins as users get it: shifted if IQ, cut to a band, scaled, and in the unit `output`.
struct BinShape {
  TransformShape transform;
  int first = 0;
  int width = 1;
  Output output = Output::complex;
  int scaled = 0;
  int one_sided = 0;  // Whether self-conjugate bins have a gain of their own.

  bool operator==(const BinShape&) const = default;
};

struct BinValues {
  float gain = 1;
  float self_conjugate_gain = 1;
  float min_db = 0;
};

constexpr int row_bins(const BinShape& shape) { return shape.width * shape.transform.height; }

// The frequency, in bins, of a row's first column.
constexpr int lowest_frequency(const BinShape& shape) {
  return shape.first - (shape.transform.iq ? shape.transform.width / 2 : 0);
}

// Where bin `index` of the transform goes in the row. Outside [0, row_bins) if it is not kept.
constexpr int row_position(const BinShape& shape, int index) {
  const int size = shape.transform.width;
  if (shape.transform.iq && index >= size - size / 2) index -= size;
  return index - lowest_frequency(shape);
}

// The inverse of row_position().
constexpr int transform_index(const BinShape& shape, int position) {
  const int frequency = position + lowest_frequency(shape);
  return frequency < 0 ? frequency + shape.transform.width : frequency;
}

// DC and the Nyquist bins of a real transform, which have no mirror image but themselves.
constexpr bool is_self_conjugate(const BinShape& shape, int position) {
  const TransformShape& transform = shape.transform;
  const int index = position + shape.first;
  const int middle = transform.height % 2 == 0 ? transform.height / 2 * spectrum_width(transform) : 0;
  const int last = transform.width % 2 == 0 ? transform.width / 2 : 0;
  return !transform.iq && ((index == 0) | (index == last) | (index == middle) | (index == middle + last));
}

#ifndef __CUDACC_RTC__
// Calls `visit` with each position that is_self_conjugate(), some of them twice.
template <class Visit>
void for_self_conjugates(const BinShape& shape, const Visit& visit) {
  const int middle = shape.transform.height / 2 * spectrum_width(shape.transform);
  const int last = shape.transform.width / 2;
  for (const int index : {0, last, middle, middle + last}) {
    const int position = index - shape.first;
    if (position >= 0 && position < row_bins(shape) && is_self_conjugate(shape, position)) visit(position);
  }
}
#endif

// A scaled bin in a real unit. What is not finite stays so.
SPECTRAL_INLINE float in_unit(Output output, float re, float im, float min_db) {
  const float power = re * re + im * im;
  if (output == Output::power) return power;
  if (output == Output::magnitude) return sqrtf(power);
  if (output == Output::phase) return atan2f(im, re) + (re * 0 + im * 0);
  const float db = kDbPerOctave * quick_log2(power);
  return db < min_db ? min_db : db;
}

}  // namespace spectral
