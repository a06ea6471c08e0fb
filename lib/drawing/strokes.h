// The arguments of the kernels that draw strokes on a picture.
#pragma once

#include "steps/tiles/pixels.h"

namespace spectral {

// A line with round ends. Pixel (x, y) has its centre at (x + 0.5, y + 0.5).
struct Stroke {
  Complex<float> from;
  Complex<float> to;
  int ink = 0;
};

// Strokes that cross are one shape, with one black outline.
struct Pen {
  float width = 1;
  float outline_width = 0;  // With the stroke's own.
  float outline_opacity = 1;
  unsigned inks[256] = {};  // 0xRRGGBB
};

// A colour for each tile, which shows through the picture.
struct HeatMap {
  static constexpr float kOpacity = 0.55F;
  static constexpr unsigned kNone = ~0U;

  const unsigned* colours = nullptr;  // Null if there is no map.
  int columns = 0;
  int rows = 0;
  Complex<float> corner{0, 0};   // Of the first cell,
  Complex<float> density{1, 1};  // and the cells for each pixel.

  SPECTRAL_INLINE unsigned at(int x, int y) const {
    const float across = (static_cast<float>(x) + 0.5F - corner.re) * density.re;
    const float down = (static_cast<float>(y) + 0.5F - corner.im) * density.im;
    if (across < 0 || down < 0 || across >= static_cast<float>(columns) || down >= static_cast<float>(rows))
      return kNone;
    return colours[static_cast<Int64>(down) * columns + static_cast<int>(across)];
  }

  // Of one of the three parts of a pixel, which starts at bit `shift`.
  static SPECTRAL_INLINE float tinted(float level, unsigned colour, int shift) {
    return colour == kNone ? level : level + (static_cast<float>(colour >> shift & 255) - level) * kOpacity;
  }
};

// Pixels that cover the bottom left of a picture.
struct Inset {
  const unsigned* pixels = nullptr;
  int width = 0;
  int height = 0;
};

// All that is drawn on a picture.
struct Drawing {
  Pen pen;
  const Stroke* strokes = nullptr;
  int count = 0;
  HeatMap heat;
  Inset key;
};

// How the code values of a picture's first three components become colours.
struct ColourCoding {
  float matrix[3][4] = {};           // Red, green and blue from 0 to 255. The last column is a constant.
  Complex<float> subsampling{1, 1};  // Samples of the second and third components for each pixel, across and down,
  Complex<float> siting{0, 0};       // and where among them the first pixel lies.
};

struct PaintArgs : Drawing {
  Tap taps[3];
  int width = 0;
  int height = 0;
  int chroma_width = 0;
  int chroma_height = 0;
  ColourCoding coding;
  // For each pixel, the bits of how far inside the outline it lies, with the ink as their last byte. All are zero
  // between pictures.
  unsigned* depths = nullptr;
  unsigned* output = nullptr;
};

constexpr int kPaintThreads = 256;
constexpr int kStrokeThreads = 8;

}  // namespace spectral
