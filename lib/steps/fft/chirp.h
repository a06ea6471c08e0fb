// Bluestein's algorithm makes a DFT of any length a convolution with a chirp, of a smooth length.
#pragma once

#include <vector>

#include "core/portable.h"

namespace spectral {

struct Chirp {
  int padded = 0;                      // The convolution's length.
  std::vector<Complex<float>> chirp;   // Multiplies the input and the output.
  std::vector<Complex<float>> kernel;  // To convolve with; not yet transformed.
};

// For the first `outputs` bins of a DFT of `length` points. `padded` is at least their sum less one.
Chirp make_chirp(int length, int outputs, int padded);

// The kernel's spectrum, by the CPU's transform.
std::vector<Complex<float>> chirp_filter(const Chirp& chirp);

}  // namespace spectral
