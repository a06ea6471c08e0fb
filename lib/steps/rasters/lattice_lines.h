#pragma once

#include <vector>

#include "steps/rasters/raster.h"

namespace spectral {

// Lattice::at() for whole lines of pixels, on the CPU. Each row of points is spread out along x only once.
class LatticeLines {
 public:
  LatticeLines(const Lattice<Complex<float>>& lattice, int width)
      : lattice_(lattice), width_(width), parts_(std::size_t{4} * width) {}

  struct Line {
    const float* __restrict parts;
    std::ptrdiff_t width;
    float share;

    SPECTRAL_INLINE Complex<float> operator[](std::ptrdiff_t x) const {
      return {parts[x] + share * parts[2 * width + x], parts[width + x] + share * parts[3 * width + x]};
    }
  };

  // It lasts until the next call.
  Line line(int y) {
    const auto rows = lattice_.down(static_cast<float>(y));
    for (int x = 0; x < width_ && rows.first != row_; ++x) {
      const auto columns = lattice_.across(static_cast<float>(x));
      const auto in_row = [&](int row) {
        return lattice_.blend(lattice_.point(columns.first, row), lattice_.point(columns.second, row), columns.share);
      };
      const Complex<float> first = in_row(rows.first);
      const Complex<float> second = in_row(rows.second);
      parts_[x] = first.re;
      parts_[width_ + x] = first.im;
      parts_[2 * width_ + x] = second.re - first.re;
      parts_[3 * width_ + x] = second.im - first.im;
    }
    row_ = rows.first;
    return {parts_.data(), width_, rows.share};
  }

 private:
  Lattice<Complex<float>> lattice_;
  std::ptrdiff_t width_;
  std::vector<float> parts_;  // Both parts in the upper row, and then their changes to the lower.
  int row_ = -1;
};

}  // namespace spectral
