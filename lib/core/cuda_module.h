// The CUDA back end is a module of its own, so that a CPU run neither loads nor needs the CUDA libraries.
#pragma once

#include <spectral/gpu.h>

#include <memory>

#include "core/mergers.h"
#include "core/program.h"

namespace spectral {

struct CudaModule {
  std::shared_ptr<Gpu> (*open)(int device);
  std::shared_ptr<Gpu> (*adopt)(const std::shared_ptr<void>& context);
  std::unique_ptr<Executable> (*compile)(const Program& program, const std::shared_ptr<Gpu>& gpu);
  const Mergers& (*mergers)();
};

constexpr const char* kDriverLibrary = "libcuda.so.1";

// Loads the module on first use. Throws GpuError with the reason if that cannot be done.
const CudaModule& cuda_module();

}  // namespace spectral
