#include "cuda/nvrtc_api.h"

#include <dlfcn.h>

#include <cstdlib>

#include "spectral/require.h"

namespace spectral::cuda {
namespace {

Nvrtc load_nvrtc() {
  Nvrtc table;
  const char* path = secure_getenv("SPECTRAL_TEST_NVRTC");
  if (path == nullptr) return table;
  void* library = dlopen(path, RTLD_LAZY);
  const auto find = [&](const char* name) {
    void* address = library != nullptr ? dlsym(library, name) : nullptr;
    if (address == nullptr) throw GpuError(text("SPECTRAL_TEST_NVRTC names no NVRTC (", dlerror(), ")"));
    return address;
  };
#define SPECTRAL_REPLACE(name) table.name = reinterpret_cast<decltype(table.name)>(find(#name));
  SPECTRAL_NVRTC_FUNCTIONS(SPECTRAL_REPLACE)
  return table;
}

}  // namespace

const Nvrtc& nvrtc() {
  static const Nvrtc table = load_nvrtc();
  return table;
}

}  // namespace spectral::cuda
