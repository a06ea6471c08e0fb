#pragma once

#include <memory>

#include "core/program.h"

namespace spectral::cpu {

constexpr int kMaxThreads = 1024;

// Shares the rows of large jobs between up to `threads` threads, the caller's among them. Long rows get fewer, as
// the threads' memory is bounded.
std::unique_ptr<Executable> compile_threaded(const Program& program, int threads);

}  // namespace spectral::cpu
