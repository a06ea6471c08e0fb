// The pitch step. Two transforms, with the power between them, give a frame's autocorrelation, and YIN does the rest.
#pragma once

#include "core/definition.h"
#include "steps/pitch/yin.h"

namespace spectral::cpu {
// From the bins of a real transform to their powers at each frequency, positive and negative.
std::unique_ptr<Kernel> make_power_kernel(int fft_size);
std::unique_ptr<Kernel> make_kernel(const YinShape& shape);
}  // namespace spectral::cpu
