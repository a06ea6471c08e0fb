// Test signals, and their bytes in each sample format.
#pragma once

#include <spectral/recipe.h>

#include <cstdint>
#include <random>
#include <vector>

#include "support/reference.h"

namespace spectral::test {

using Bytes = std::vector<std::uint8_t>;
using Floats = std::vector<float>;

Channels noise(std::mt19937& random, int channels, int length);
// amplitude cos(2 pi cycles n + phase), with `cycles` a sample.
std::vector<double> tone(double cycles, int length, double amplitude = 1, double phase = 0);
std::vector<double> sum(std::vector<double> a, const std::vector<double>& b);

// The bytes of `values` as `frames` takes them. `values` become what the bytes stand for exactly.
Bytes encode(const Frames& frames, Channels& values);

// Any valid settings, with the padded size `fft_size`.
Frames random_frames(std::mt19937& random, int fft_size);
// A size for each route and each kind of kernel.
int random_size(std::mt19937& random);

}  // namespace spectral::test
