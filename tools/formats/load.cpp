#include <dlfcn.h>

#include <filesystem>

#include "formats/module.h"

namespace spectral::tool {
namespace {

// It lies beside the program in the build folder, and among the libraries once that is installed.
const Formats* load_formats() {
  const std::filesystem::path home = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  std::filesystem::path file = home / SPECTRAL_FORMATS_MODULE;
  if (!exists(file)) file = home / SPECTRAL_LIBRARIES / SPECTRAL_FORMATS_MODULE;
  require_stream(exists(file),
                 "this build has no FFmpeg, and knows only lossless sound, raw IQ, tables, .npy and charts");
  void* const module = dlopen(file.c_str(), RTLD_LAZY);
  void* const entry = module != nullptr ? dlsym(module, "spectral_formats") : nullptr;
  if (entry == nullptr) throw StreamError(text("FFmpeg does not load (", dlerror(), ")"));
  return reinterpret_cast<const Formats* (*)()>(entry)();
}

}  // namespace

const Formats& formats() {
  static const Formats* const loaded = load_formats();
  return *loaded;
}

}  // namespace spectral::tool
