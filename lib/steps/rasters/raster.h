#pragma once

#include "core/portable.h"

namespace spectral {

// One float for each pixel.
struct Raster {
  float* data = nullptr;
  int width = 0;
  int height = 0;
  int pitch = width;  // Floats from line to line.

  constexpr Int64 size() const { return Int64{pitch} * height; }
  SPECTRAL_INLINE float* line(int y) const { return data + Int64{y} * pitch; }
};

// A grid pass with a point for each pixel that it writes.
struct RasterPass {
  Raster to;

  constexpr int columns() const { return to.width; }
  constexpr int lines() const { return to.height; }
};

// Values at the points of a grid over a picture, and linear between them. Pixel (x, y) has its centre at (x, y).
template <class Value>
struct Lattice {
  Value* values = nullptr;
  int columns = 1;
  int rows = 1;
  Complex<float> origin{0, 0};   // The first point,
  Complex<float> density{1, 1};  // and the points for each pixel, across and down.
  float reach = 0;               // Slopes go on for so many steps past the outer points.

  // A place between two points.
  struct Between {
    int first;
    int second;
    float share;
  };

  SPECTRAL_INLINE Between between(float place, int count) const {
    place = clamp(place, -reach, static_cast<float>(count - 1) + reach);
    const int first = greater(lesser(static_cast<int>(place), count - 2), 0);
    return {first, lesser(first + 1, count - 1), place - static_cast<float>(first)};
  }
  SPECTRAL_INLINE Between across(float x) const { return between((x - origin.re) * density.re, columns); }
  SPECTRAL_INLINE Between down(float y) const { return between((y - origin.im) * density.im, rows); }

  SPECTRAL_INLINE Value& point(int column, int row) const { return values[Int64{row} * columns + column]; }
  SPECTRAL_INLINE Value in_column(int column, const Between& line) const {
    return blend(point(column, line.first), point(column, line.second), line.share);
  }
  SPECTRAL_INLINE Value at(float x, float y) const {
    const Between column = across(x);
    const Between line = down(y);
    return blend(in_column(column.first, line), in_column(column.second, line), column.share);
  }

  static SPECTRAL_INLINE float blend(float a, float b, float share) { return a + (b - a) * share; }
  static SPECTRAL_INLINE Complex<float> blend(Complex<float> a, Complex<float> b, float share) {
    return {blend(a.re, b.re, share), blend(a.im, b.im, share)};
  }
};

// Displacements in pixels, which are all finite.
using VectorField = Lattice<Complex<float>>;

}  // namespace spectral
