#include "cuda/driver.h"

#include <dlfcn.h>

#include "core/cuda_module.h"
#include "cuda/target.h"
#include "spectral/require.h"

namespace spectral::cuda {
namespace {

void check_with(const Driver& table, CUresult result, std::string_view action) {
  if (result == CUDA_SUCCESS) return;
  const char* reason = nullptr;
  table.cuGetErrorString(result, &reason);
  throw GpuError(text(action, " failed: ", reason != nullptr ? reason : "unknown error", " (CUDA error ", result, ")"));
}

void* symbol(void* library, const char* name) {
  void* address = library != nullptr ? dlsym(library, name) : nullptr;
  if (address == nullptr) throw GpuError(text("the NVIDIA driver is missing or too old: it has no ", name));
  return address;
}

Driver load() {
  void* library = dlopen(kDriverLibrary, RTLD_LAZY);
  Driver table;
  // First of all, as an old driver may lack other functions.
  reinterpret_cast<decltype(&cuDriverGetVersion)>(symbol(library, "cuDriverGetVersion"))(&table.version);
  check_driver(table.version, CUDA_VERSION);
// In two steps, so that cuda.h's macros first turn each name into that of its current version.
#define SPECTRAL_QUOTE(name) #name
#define SPECTRAL_LOAD(name) table.name = reinterpret_cast<decltype(table.name)>(symbol(library, SPECTRAL_QUOTE(name)));
  SPECTRAL_DRIVER_FUNCTIONS(SPECTRAL_LOAD)
  check_with(table, table.cuInit(0), "starting CUDA");
  return table;
}

}  // namespace

const Driver& driver() {
  static const Driver table = load();
  return table;
}

void check(CUresult result, std::string_view action) { check_with(driver(), result, action); }

}  // namespace spectral::cuda
