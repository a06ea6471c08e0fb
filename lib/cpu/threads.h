#pragma once

#include <memory>

#include "core/program.h"

namespace spectral::cpu {

// Shares the rows of large jobs between up to `threads` threads, the caller's among them.
std::unique_ptr<Executable> compile_threaded(const Program& program, int threads);

}  // namespace spectral::cpu
