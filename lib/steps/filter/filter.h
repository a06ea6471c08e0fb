// The step that filters complex bins.
#pragma once

#include "core/definition.h"
#include "steps/filter/gains.h"

namespace spectral::cpu {

std::unique_ptr<Kernel> make_kernel(const FilterShape& shape);

}
