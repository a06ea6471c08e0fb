#include "core/cuda_module.h"

#include <dlfcn.h>

#include <filesystem>

#include "spectral/require.h"

namespace spectral {
namespace {

const CudaModule* load() {
  constexpr const char* kFileName = SPECTRAL_CUDA_MODULE;
  if (*kFileName == '\0') throw GpuError("this build has no CUDA back end: install the CUDA toolkit and build again");
  // The driver comes first, because the module may weigh hundreds of megabytes.
  if (dlopen(kDriverLibrary, RTLD_LAZY) == nullptr)
    throw GpuError(text("no NVIDIA driver is installed (", dlerror(), ")"));
  Dl_info self{};
  dladdr(reinterpret_cast<void*>(&load), &self);
  void* module = dlopen(std::filesystem::path(self.dli_fname).replace_filename(kFileName).c_str(), RTLD_NOW);
  void* entry = module != nullptr ? dlsym(module, "spectral_cuda_module") : nullptr;
  if (entry == nullptr) throw GpuError(text("the CUDA back end does not load (", dlerror(), ")"));
  return static_cast<const CudaModule*>(entry);
}

}  // namespace

const CudaModule& internal::cuda_module() {
  static const CudaModule* const module = load();
  return *module;
}

std::shared_ptr<Gpu> Gpu::open(int device) { return cuda_module().open(device); }

std::shared_ptr<Gpu> Gpu::adopt(const std::shared_ptr<void>& context) {
  require(context != nullptr, "the CUDA context to adopt is null");
  return cuda_module().adopt(context);
}

}  // namespace spectral
