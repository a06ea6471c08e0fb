// Compiles kernels with NVRTC, which needs no GPU.
#pragma once

#include <span>
#include <string>

#include "cuda/target.h"

namespace spectral::cuda {

struct EmbeddedHeader {
  const char* name;
  const char* text;
};

// All that a kernel may include. The build generates this from the real files.
std::span<const EmbeddedHeader> embedded_headers();

Compiler compiler();

// Machine code or PTX, as choose_target() says, for a compute capability. Throws GpuError with the log.
std::string compile(const std::string& source, int capability);

// The same, through the cache on disk. `warning` says what was wrong with that.
std::string compile_cached(const std::string& source, int capability, std::string& warning);

}  // namespace spectral::cuda
