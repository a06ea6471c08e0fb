// The size of an FFT, on the CPU and the GPU alike.
#pragma once

namespace spectral {

// A transform gives [height][spectrum_width] complex bins, unscaled, in the DFT's own order.
struct TransformShape {
  int width = 1;
  int height = 1;
  int iq = 0;

  bool operator==(const TransformShape&) const = default;
};

constexpr int spectrum_width(const TransformShape& shape) { return shape.iq ? shape.width : shape.width / 2 + 1; }
constexpr int spectrum_bins(const TransformShape& shape) { return spectrum_width(shape) * shape.height; }

// A real line of even width is transformed as half as many complex points, each a pair of samples.
constexpr bool is_packed(const TransformShape& shape) { return !shape.iq && shape.width % 2 == 0; }
constexpr int transform_points(const TransformShape& shape) { return is_packed(shape) ? shape.width / 2 : shape.width; }

}  // namespace spectral
