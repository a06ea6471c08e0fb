// The shared butterflies, for one float a thread.
#pragma once

#include "core/portable.h"

namespace spectral {

using Real = float;

SPECTRAL_INLINE Real splat(float value) { return value; }
SPECTRAL_INLINE Real mul_add(Real a, Real b, Real c) { return fmaf(a, b, c); }
SPECTRAL_INLINE Real mul_sub(Real a, Real b, Real c) { return fmaf(a, b, -c); }
SPECTRAL_INLINE Real neg_mul_add(Real a, Real b, Real c) { return fmaf(-a, b, c); }

#include "steps/fft/butterflies.inc"

}  // namespace spectral
