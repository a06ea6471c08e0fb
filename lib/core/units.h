// The units of bins as power, on the CPU and the GPU alike.
#pragma once

#include "core/portable.h"

namespace spectral {

// Its type is that of one bin in `Unit`.
template <Output Unit>
constexpr auto bin_of() {
  if constexpr (Unit == Output::complex) {
    return Complex<float>{};
  } else {
    return float{};
  }
}

// Decibels in one step of a logarithmic unit.
constexpr float db_per_unit(Output unit) { return unit == Output::log10 ? 10 : unit == Output::ln ? 4.342944819F : 1; }

// The power of a bin in a real unit.
SPECTRAL_INLINE float unit_to_power(Output unit, float value) {
  if (unit == Output::power) return value;
  return unit == Output::magnitude ? value * value : exp2f(value * (db_per_unit(unit) / kDbPerOctave));
}

SPECTRAL_INLINE float unit_to_power(Output /*unit*/, Complex<float> bin) { return bin.re * bin.re + bin.im * bin.im; }

}  // namespace spectral
