// What a filter does to each bin, on the CPU and the GPU alike.
#pragma once

#include "steps/fft/passband.h"

namespace spectral {

struct FilterShape {
  BinShape bins;
  int dimensions = 1;
  FilterMode mode = FilterMode::band;  // `fir` stands for all that multiply by a response.
  int responses = 1;                   // Rows take them in turn.

  bool operator==(const FilterShape&) const = default;
};

struct FilterValues {
  const float* table = nullptr;  // The complex responses of a FIR filter.
  Passband band;
  int invert = 0;
  float noise = 0;  // The power in a bin, in the input's scaling.
  float self_conjugate_noise = 0;
};

constexpr float kWienerFactor = 2;
constexpr float kGateFactor = 6.25F;

// For all modes but `fir`. A bin that is not finite stays so.
SPECTRAL_INLINE float filter_gain(const FilterShape& shape, const FilterValues& values, int x, int y, float power) {
  const BinShape& bins = shape.bins;
  if (shape.mode == FilterMode::band)
    return values.band.holds(bins, shape.dimensions, x, y) != (values.invert != 0) ? 1 : 0;
  if ((x + lowest_frequency(bins) == 0) & (y == 0)) return 1;
  const float noise =
      bins.one_sided && is_self_conjugate(bins, y * bins.width + x) ? values.self_conjugate_noise : values.noise;
  if (shape.mode == FilterMode::gate) return power > kGateFactor * noise ? 1 : 0;
  return power > greater(kWienerFactor * noise, 1e-37F) ? 1 - kWienerFactor * noise * quick_reciprocal(power) : 0;
}

}  // namespace spectral
