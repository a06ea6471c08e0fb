#pragma once

#include <dlfcn.h>
#include <glob.h>

#include "core/cuda_module.h"

namespace spectral::tool {

// Null if there is none.
inline void* gpu_driver() { return dlopen(kDriverLibrary, RTLD_LAZY); }

// Asks the driver alone, as a context on each would take far longer than a light batch.
inline int count_gpus() {
  void* const driver = gpu_driver();
  if (driver == nullptr) return 0;
  const auto start = reinterpret_cast<int (*)(unsigned)>(dlsym(driver, "cuInit"));
  const auto get_count = reinterpret_cast<int (*)(int*)>(dlsym(driver, "cuDeviceGetCount"));
  int count = 0;
  return start != nullptr && get_count != nullptr && start(0) == 0 && get_count(&count) == 0 ? count : 0;
}

// Even the driver takes a third of a second to start, which a machine with one GPU is spared.
inline bool may_have_many_gpus() {
  glob_t devices{};
  glob("/dev/nvidia[0-9]*", 0, nullptr, &devices);
  const bool has_one = devices.gl_pathc == 1;
  globfree(&devices);
  return !has_one;
}

}  // namespace spectral::tool
