// Real lines of odd length on their way to and from a complex transform. Each thread writes one value.
#pragma once

#include "cuda/launch.h"

namespace spectral {

template <unsigned Width>
SPECTRAL_INLINE void widen(const Byte* lines, const Launch& launch) {
  const unsigned at = blockIdx.x * blockDim.x + threadIdx.x;
  if (at / Width < launch.rows)
    reinterpret_cast<float2*>(launch.output)[at] = make_float2(reinterpret_cast<const float*>(lines)[at], 0);
}

template <unsigned Width>
SPECTRAL_INLINE void keep_half(const Byte* lines, const Launch& launch) {
  constexpr unsigned kKept = Width / 2 + 1;
  const unsigned at = blockIdx.x * blockDim.x + threadIdx.x;
  if (at / kKept < launch.rows)
    reinterpret_cast<float2*>(launch.output)[at] =
        reinterpret_cast<const float2*>(lines)[at / kKept * Width + at % kKept];
}

}  // namespace spectral
