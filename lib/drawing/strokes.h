// The arguments of the kernels that draw strokes on a picture.
#pragma once

#include "steps/tiles/pixels.h"

namespace spectral {

// A line with round ends. Pixel (x, y) has its centre at (x + 0.5, y + 0.5).
struct Stroke {
  Complex<float> from;
  Complex<float> to;
};

// Strokes that cross are one shape, with one black outline.
struct Pen {
  float width = 1;
  float outline_width = 0;  // With the stroke's own.
  float outline_opacity = 1;
  unsigned colour = 0;  // 0xRRGGBB
};

// How the code values of a picture's first three components become colours.
struct ColourCoding {
  float matrix[3][4] = {};           // Red, green and blue from 0 to 255. The last column is a constant.
  Complex<float> subsampling{1, 1};  // Samples of the second and third components for each pixel, across and down,
  Complex<float> siting{0, 0};       // and where among them the first pixel lies.
};

struct PaintArgs {
  Tap taps[3];
  int width = 0;
  int height = 0;
  int chroma_width = 0;
  int chroma_height = 0;
  ColourCoding coding;
  Pen pen;
  const Stroke* strokes = nullptr;
  int count = 0;
  float* depths = nullptr;  // For each pixel, how far inside the outline it lies. All are zero between pictures.
  unsigned* output = nullptr;
};

constexpr int kPaintThreads = 256;
constexpr int kStrokeThreads = 8;

}  // namespace spectral
