// Bands of bins, on the CPU and the GPU alike: mel bands are weighted sums, and pooled levels are maxima.
#pragma once

#include "steps/fft/bins.h"

namespace spectral {

struct BandShape {
  int bins = 1;
  Output input = Output::power;
  int bands = 1;
  Output output = Output::power;
  int pools = 0;

  bool operator==(const BandShape&) const = default;
};

// The table starts with one of these for each band, whose members are ints in the bits of floats. Weights follow.
struct alignas(16) Band {
  int first;
  int count;
  int weights;  // Where its own start in the table.
};

struct BandValues {
  const float* table = nullptr;
  float gain = 1;
  float floor = 0;
};

// A row that is not finite stays so, as each of its bins is.
template <class Power>
SPECTRAL_INLINE float band_power(const BandShape& shape, const float* table, int number, const Power& power_at) {
  const Band band = reinterpret_cast<const Band*>(table)[number];
  float result = 0;
  for (int at = 0; at < band.count; ++at) {
    const float power = power_at(band.first + at);
    result = shape.pools ? (power <= result ? result : power) : result + power * table[band.weights + at];
  }
  return result;
}

}  // namespace spectral
