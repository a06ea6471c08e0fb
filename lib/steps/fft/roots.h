// Twiddle factors, computed in double precision.
#pragma once

#include <cmath>
#include <vector>

#include "core/portable.h"

namespace spectral {

// `gain` times exp(-2 pi i k / n).
inline Complex<float> root_of_unity(Int64 k, Int64 n, double gain = 1) {
  const double angle = -2 * kPi * static_cast<double>(k % n) / static_cast<double>(n);
  return {static_cast<float>(gain * std::cos(angle)), static_cast<float>(gain * std::sin(angle))};
}

// What split_real() needs for each k up to half of `points`.
inline std::vector<Complex<float>> split_roots(int points) {
  std::vector<Complex<float>> roots(points / 2 + 1);
  for (int k = 0; k <= points / 2; ++k) roots[k] = root_of_unity(k, Int64{2} * points, 0.5);
  return roots;
}

}  // namespace spectral
