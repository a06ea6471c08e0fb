// The mel scales, by which a Layout places its mel bands.
#pragma once

#include <spectral/choices.h>

#include <cmath>

namespace spectral {

// Slaney's scale is linear up to 1 kHz, which is 15 mel, and then gains 27 mel for each factor of 6.4. Kaldi's is
// HTK's.
inline double to_mel(double hz, MelScale scale) {
  if (scale != MelScale::slaney) return 2595 * std::log10(1 + hz / 700);
  return hz < 1000 ? hz * 0.015 : 15 + 27 * std::log(hz / 1000) / std::log(6.4);
}

inline double from_mel(double mel, MelScale scale) {
  if (scale != MelScale::slaney) return 700 * (std::pow(10, mel / 2595) - 1);
  return mel < 15 ? mel / 0.015 : 1000 * std::pow(6.4, (mel - 15) / 27);
}

}  // namespace spectral
