// Bands of bins, on the CPU and the GPU alike: weighted sums of power, or its maxima.
#pragma once

#include "steps/fft/bins.h"

namespace spectral {

struct BandShape {
  int bins = 1;
  Output input = Output::power;
  int bands = 1;
  Output output = Output::power;
  int takes_maxima = 0;
  int grain = 1;  // Every band has a multiple of so many weights: 1 or 4.

  bool operator==(const BandShape&) const = default;
};

// The table starts with one of these for each band, whose members are ints in the bits of floats. Weights follow.
struct alignas(16) Band {
  int first;
  int count;
  int weights;  // Where its own start in the table.
};

struct alignas(16) FourWeights {
  float at[4];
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
  const float* const weights = table + band.weights;
#ifdef __CUDACC_RTC__
#pragma unroll 1
#endif
  for (int first = 0; first < band.count; first += shape.grain) {
    const float power = power_at(band.first + first);
    if (shape.grain == 1) {
      result = shape.takes_maxima ? (power <= result ? result : power) : result + power * weights[first];
      continue;
    }
    const FourWeights four = *reinterpret_cast<const FourWeights*>(weights + first);
    result += power * four.at[0];
    for (int at = 1; at < 4; ++at) result += power_at(band.first + first + at) * four.at[at];
  }
  return result;
}

}  // namespace spectral
