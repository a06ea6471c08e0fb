// Filters bins on the GPU.
#pragma once

#include "cuda/fragment.cuh"
#include "steps/filter/gains.h"

namespace spectral {

template <const FilterShape& Shape>
struct FilterStep {
  static constexpr bool kWritesOutput = false;
  static constexpr int kLength = row_bins(Shape.bins);

  FilterValues values;

  SPECTRAL_INLINE Complex<float> filter(Complex<float> bin, unsigned row, int position, int line) const {
    if constexpr (Shape.mode == FilterMode::fir) {
      const float2 by =
          __ldg(reinterpret_cast<const float2*>(values.table) + Int64{row % Shape.responses} * kLength + position);
      return {bin.re * by.x - bin.im * by.y, bin.re * by.y + bin.im * by.x};
    } else {
      const float gain =
          filter_gain(Shape, values, position - line * Shape.bins.width, line, bin.re * bin.re + bin.im * bin.im);
      return {bin.re * gain, bin.im * gain};
    }
  }

  template <class Team, class Map>
  SPECTRAL_INLINE auto apply(const Team& team, Fragment<Complex<float>, Map> fragment, const Launch& launch) const {
    SPECTRAL_UNROLL
    for (int slot = 0; slot < Map::kSlots; ++slot) {
      if (Shape.mode != FilterMode::fir || fragment.map.has(slot))
        fragment.values[slot] = filter(fragment.values[slot], launch.first_row + team.row, fragment.map.position(slot),
                                       fragment.map.line(slot));
    }
    return fragment;
  }

  // On spectra in global memory, a bin a thread.
  SPECTRAL_INLINE void run_alone(const Byte* spectra, const Launch& launch) const {
    const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
    if (thread / kLength >= launch.rows) return;
    reinterpret_cast<Complex<float>*>(launch.output)[thread] =
        filter(reinterpret_cast<const Complex<float>*>(spectra)[thread], launch.first_row + thread / kLength,
               thread % kLength, thread % kLength / Shape.bins.width);
  }
};

}  // namespace spectral
