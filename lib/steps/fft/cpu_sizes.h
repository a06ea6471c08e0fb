// How the CPU transforms factor their lengths.
#pragma once

#include <array>
#include <vector>

#include "steps/fft/chirp.h"

namespace spectral::cpu {

// The butterflies that are compiled. A pass after the first also loads twiddles, and so takes the small ones only.
inline constexpr std::array kRadices{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 20, 25, 32};
constexpr int kMaxLaterRadix = 16;

inline bool is_smooth(int length) { return largest_prime_factor(length) <= 13; }

// The radix of each pass over a smooth length, for a processor with so many vector registers.
std::vector<int> pass_radices(int length, int registers);

// The same for passes that work in place, over a length with no prime factor above 7. The first radix is the largest.
inline constexpr std::array kBlockRadices{8, 7, 6, 5, 4, 3, 2};
std::vector<int> block_radices(int length);

// A smooth length as `rows` x `columns`, for a transform down the columns and then along the rows.
struct Matrix {
  int rows = 1;
  int columns = 1;
  double filled = 0;  // The share of vector lanes that do useful work.
};

Matrix best_matrix(int length, int lanes);

// For all the bins of a DFT. Its padded length is a multiple of `multiple`, which is smooth.
Chirp smooth_chirp(int length, int multiple);

}  // namespace spectral::cpu
