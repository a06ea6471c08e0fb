// The pitch step. Two transforms, with the power between them, give a frame's autocorrelation, and YIN does the rest.
#pragma once

#include "core/definition.h"
#include "steps/pitch/yin.h"

namespace spectral::cpu {
// It takes the bins of the first transform.
std::unique_ptr<Kernel> make_kernel(const YinShape& shape);
}  // namespace spectral::cpu
