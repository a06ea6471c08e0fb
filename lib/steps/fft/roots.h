// Twiddle factors, computed in double precision.
#pragma once

#include <bit>
#include <cmath>
#include <vector>

#include "core/portable.h"

namespace spectral {

// `gain` times exp(-2 pi i k / n).
inline Complex<float> root_of_unity(Int64 k, Int64 n, double gain = 1) {
  const double angle = -2 * kPi * static_cast<double>(k % n) / static_cast<double>(n);
  return {static_cast<float>(gain * std::cos(angle)), static_cast<float>(gain * std::sin(angle))};
}

inline Complex<float> conjugated(Complex<float> value) { return {value.re, -value.im}; }

// Entry `index` of what twiddled_dft() needs for w = exp(-2 pi i k / (before N)). It is the same for every N.
inline Complex<float> folded_twiddle(int index, Int64 k, Int64 before) {
  const auto quarter = static_cast<int>(std::bit_floor(static_cast<unsigned>(index)));
  return root_of_unity(k + (index - quarter) * before, before * (index == 0 ? 2 : 4 * quarter));
}

// Entry `index` for butterfly `k` of a Stockham pass that follows passes whose radices multiply to `before`.
inline Complex<float> pass_twiddle(int radix, int index, Int64 k, Int64 before) {
  return is_power_of_two(radix) ? folded_twiddle(index, k, before) : root_of_unity(index * k, before * radix);
}

// What split_real() needs for each k up to half of `points`.
inline std::vector<Complex<float>> split_roots(int points) {
  std::vector<Complex<float>> roots(points / 2 + 1);
  for (int k = 0; k <= points / 2; ++k) roots[k] = root_of_unity(k, Int64{2} * points, 0.5);
  return roots;
}

}  // namespace spectral
