// The peak search step, which has one kernel for spectra and one for correlations.
#pragma once

#include "core/definition.h"
#include "steps/peaks/correlation_rules.h"
#include "steps/peaks/rules.h"

namespace spectral::cpu {

std::unique_ptr<Kernel> make_kernel(const PeakShape& shape);
std::unique_ptr<Kernel> make_kernel(const CorrelationPeakShape& shape);

}  // namespace spectral::cpu
