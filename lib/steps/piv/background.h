// The grid passes that take the background and what is masked out of a picture. Both become zeros, as is all that lies
// outside, so that no edge that stands still is left to be correlated.
#pragma once

#include "steps/rasters/raster.h"

namespace spectral {

constexpr int kBackgroundCell = 32;

struct Background {
  Raster picture;
  const Byte* mask = nullptr;     // For each pixel, not 0 if it is left out. It may be null.
  Lattice<Complex<float>> cells;  // The sum of each cell's other pixels, and their count.

  SPECTRAL_INLINE bool is_masked(int x, int y) const {
    return mask != nullptr && mask[Int64{y} * picture.width + x] != 0;
  }
};

struct CellSumPass : Background {
  static constexpr const char* kHeader = "steps/piv/background.h";
  static constexpr const char* kName = "CellSumPass";

  constexpr int columns() const { return cells.columns; }
  constexpr int lines() const { return cells.rows; }

  SPECTRAL_INLINE void run(int column, int row) const {
    Complex<float> sum{0, 0};
    for (int y = row * kBackgroundCell; y < lesser((row + 1) * kBackgroundCell, picture.height); ++y) {
      float line = 0;
      int count = 0;
      for (int x = column * kBackgroundCell; x < lesser((column + 1) * kBackgroundCell, picture.width); ++x) {
        if (!is_masked(x, y)) line += picture.line(y)[x], ++count;
      }
      sum = {sum.re + line, sum.im + static_cast<float>(count)};
    }
    cells.point(column, row) = sum;
  }
};

// In place.
struct FlattenPass : Background {
  static constexpr const char* kHeader = "steps/piv/background.h";
  static constexpr const char* kName = "FlattenPass";

  constexpr int columns() const { return picture.width; }
  constexpr int lines() const { return picture.height; }

  SPECTRAL_INLINE void run(int x, int y) const {
    flatten(x, y, cells.at(static_cast<float>(x), static_cast<float>(y)));
  }

  SPECTRAL_INLINE void flatten(int x, int y, Complex<float> around) const {
    float& pixel = picture.line(y)[x];
    pixel = is_masked(x, y) ? 0 : pixel - around.re / around.im;
  }
};

}  // namespace spectral
