// Selection without memory of its own, on the CPU and the GPU alike.
#pragma once

#include "core/portable.h"

namespace spectral {

// Of the values that `each(visit)` visits, the one with `rank` others before it in rising order. None is negative, and
// NaN counts as the highest. Each pass halves the range of their bits.
template <class Each>
SPECTRAL_INLINE float order_statistic(int rank, const Each& each) {
  unsigned low = 0;
  unsigned high = ~0U;
  while (low < high) {
    const unsigned middle = low + (high - low) / 2;
    unsigned under = 0;
    unsigned over = ~0U;
    int count = 0;
    each([&](float value) {
      const unsigned bits = bits_of_float(value);
      count += bits <= middle ? 1 : 0;
      under = greater(under, bits <= middle ? bits : 0);
      over = lesser(over, bits <= middle ? ~0U : bits);
    });
    high = count > rank ? under : high;
    low = count > rank ? low : over;
  }
  return float_of_bits(low);
}

}  // namespace spectral
