// The CUDA back end is a module of its own, so that a CPU run neither loads nor needs the CUDA libraries.
#pragma once

#include <spectral/gpu.h>

#include <memory>

#include "core/pass.h"

namespace spectral {

// A point in the work of one CUDA stream, for others to wait for. The host waits for nothing.
class GpuEvent {
 public:
  virtual ~GpuEvent() = default;
  virtual void record(void* stream) = 0;
  virtual void precede(void* stream) = 0;
};

struct CudaModule {
  std::shared_ptr<Gpu> (*open)(int device);
  std::shared_ptr<Gpu> (*adopt)(const std::shared_ptr<void>& context);
  std::unique_ptr<Executable> (*compile)(const Program& program, const std::shared_ptr<Gpu>& gpu);
  PassLauncher (*load_pass)(const PassCode& code, const std::shared_ptr<Gpu>& gpu);
  std::unique_ptr<Pass<MeanArgs>> (*make_mean_pass)(const RowSource& source, const std::shared_ptr<Gpu>& gpu);
  std::unique_ptr<GpuEvent> (*make_event)(const std::shared_ptr<Gpu>& gpu);
};

constexpr const char* kDriverLibrary = "libcuda.so.1";

inline namespace internal {
// Loads the module on first use. Throws GpuError with the reason if that cannot be done.
SPECTRAL_API const CudaModule& cuda_module();
}  // namespace internal

}  // namespace spectral
