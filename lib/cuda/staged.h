#pragma once

#include <memory>

#include "core/program.h"
#include "cuda/context.h"

namespace spectral::cuda {

// Runs `program` as a chain of kernels, a chunk of rows at a time. `reason` says why it is not one kernel.
std::unique_ptr<Executable> compile_staged(const Program& program, const std::shared_ptr<Context>& context,
                                           std::string reason);

}  // namespace spectral::cuda
