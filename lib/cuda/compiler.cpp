#include "cuda/compiler.h"

#include <memory>
#include <vector>

#include "cuda/disk_cache.h"
#include "cuda/nvrtc_api.h"
#include "spectral/require.h"

namespace spectral::cuda {
namespace {

void check_nvrtc(nvrtcResult result) {
  if (result != NVRTC_SUCCESS) throw GpuError(text("NVRTC failed: ", nvrtc().nvrtcGetErrorString(result)));
}

std::string fetch(nvrtcProgram program, nvrtcResult (*get_size)(nvrtcProgram, size_t*),
                  nvrtcResult (*get)(nvrtcProgram, char*)) {
  std::size_t size = 0;
  check_nvrtc(get_size(program, &size));
  std::string bytes(size, '\0');
  check_nvrtc(get(program, bytes.data()));
  return bytes;
}

// All that decides a kernel's code, besides its own source and the GPU.
std::string toolchain_id() {
  std::string headers;
  for (const EmbeddedHeader& header : embedded_headers()) headers += header.text;
  return text("NVRTC ", compiler().version, " headers ", std::hash<std::string>{}(headers));
}

}  // namespace

Compiler compiler() {
  int major = 0;
  int minor = 0;
  int count = 0;
  check_nvrtc(nvrtc().nvrtcVersion(&major, &minor));
  check_nvrtc(nvrtc().nvrtcGetNumSupportedArchs(&count));
  Compiler found{1000 * major + 10 * minor, std::vector<int>(count)};
  check_nvrtc(nvrtc().nvrtcGetSupportedArchs(found.capabilities.data()));
  return found;
}

std::string compile(const std::string& source, int capability) {
  const Target target = choose_target(compiler(), capability);
  std::vector<const char*> names;
  std::vector<const char*> texts;
  for (const EmbeddedHeader& header : embedded_headers()) {
    names.push_back(header.name);
    texts.push_back(header.text);
  }
  nvrtcProgram program = nullptr;
  check_nvrtc(nvrtc().nvrtcCreateProgram(&program, source.c_str(), "kernel.cu", static_cast<int>(names.size()),
                                         texts.data(), names.data()));
  const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner(&program, nvrtc().nvrtcDestroyProgram);

  const std::string architecture = text(target.is_ptx ? "-arch=compute_" : "-arch=sm_", target.capability);
  const char* const options[] = {architecture.c_str(), "-std=c++20", "-default-device"};
  if (nvrtc().nvrtcCompileProgram(program, std::size(options), options) != NVRTC_SUCCESS) {
    throw GpuError(text("a kernel did not compile: ",
                        fetch(program, nvrtc().nvrtcGetProgramLogSize, nvrtc().nvrtcGetProgramLog).c_str()));
  }
  if (target.is_ptx) return fetch(program, nvrtc().nvrtcGetPTXSize, nvrtc().nvrtcGetPTX);
  return fetch(program, nvrtc().nvrtcGetCUBINSize, nvrtc().nvrtcGetCUBIN);
}

std::string compile_cached(const std::string& source, int capability, std::string& warning) {
  static const std::string toolchain = toolchain_id();
  const DiskCache cache(DiskCache::user_folder());
  const std::string key = text(toolchain, " capability ", capability, "\n", source);
  // Asked first, as another process may store the same kernel at any time.
  const bool had_file = cache.has_file(key);
  if (std::optional<std::string> image = cache.find(key)) return *image;
  std::string image = compile(source, capability);
  const std::string folder = DiskCache::user_folder();
  if (had_file) warning = text("a kernel in the cache ", folder, " was damaged, and was compiled anew");
  if (!cache.store(key, image))
    warning = text("kernels are compiled anew each time, as the cache ", folder,
                   " is not writable by this user alone: set XDG_CACHE_HOME");
  return image;
}

}  // namespace spectral::cuda
