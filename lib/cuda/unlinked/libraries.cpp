// Passes calls on to the NVRTC and the cuFFT that the process has loaded, of whichever CUDA they are.
#include <dlfcn.h>

#include <array>

#include "cuda/driver.h"
#include "cuda/unlinked/cufft.h"
#include "cuda/unlinked/nvrtc.h"
#include "spectral/require.h"

namespace spectral::cuda {
namespace {

struct CudaLibrary {
  const char* name;
  std::array<const char*, 2> files;  // Of CUDA 13, and of CUDA 12.
};

constexpr CudaLibrary kNvrtc{"NVRTC", {"libnvrtc.so.13", "libnvrtc.so.12"}};
constexpr CudaLibrary kCufft{"cuFFT", {"libcufft.so.12", "libcufft.so.11"}};

void* find_function(const CudaLibrary& library, const char* name) {
  for (const char* file : library.files) {
    void* const loaded = dlopen(file, RTLD_LAZY | RTLD_NOLOAD);
    if (void* const function = loaded != nullptr ? dlsym(loaded, name) : nullptr) return function;
  }
  throw GpuError(text(library.name, " of CUDA 12 or 13 was not found: install the CUDA toolkit, or cudaspectral[cu",
                      driver().version >= 13000 ? 13 : 12, "] with pip"));
}

}  // namespace
}  // namespace spectral::cuda

#define SPECTRAL_PASS_ON(library, name, ...)                                                              \
  static const auto function =                                                                            \
      reinterpret_cast<decltype(&(name))>(spectral::cuda::find_function(spectral::cuda::library, #name)); \
  return function(__VA_ARGS__)

nvrtcResult nvrtcVersion(int* major, int* minor) { SPECTRAL_PASS_ON(kNvrtc, nvrtcVersion, major, minor); }
const char* nvrtcGetErrorString(nvrtcResult result) { SPECTRAL_PASS_ON(kNvrtc, nvrtcGetErrorString, result); }
nvrtcResult nvrtcGetNumSupportedArchs(int* count) { SPECTRAL_PASS_ON(kNvrtc, nvrtcGetNumSupportedArchs, count); }
nvrtcResult nvrtcGetSupportedArchs(int* capabilities) {
  SPECTRAL_PASS_ON(kNvrtc, nvrtcGetSupportedArchs, capabilities);
}
nvrtcResult nvrtcCreateProgram(nvrtcProgram* program, const char* source, const char* name, int headers,
                               const char* const* texts, const char* const* names) {
  SPECTRAL_PASS_ON(kNvrtc, nvrtcCreateProgram, program, source, name, headers, texts, names);
}
nvrtcResult nvrtcDestroyProgram(nvrtcProgram* program) { SPECTRAL_PASS_ON(kNvrtc, nvrtcDestroyProgram, program); }
nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int count, const char* const* options) {
  SPECTRAL_PASS_ON(kNvrtc, nvrtcCompileProgram, program, count, options);
}
nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, std::size_t* bytes) {
  SPECTRAL_PASS_ON(kNvrtc, nvrtcGetProgramLogSize, program, bytes);
}
nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char* log) {
  SPECTRAL_PASS_ON(kNvrtc, nvrtcGetProgramLog, program, log);
}
nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, std::size_t* bytes) {
  SPECTRAL_PASS_ON(kNvrtc, nvrtcGetCUBINSize, program, bytes);
}
nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char* image) {
  SPECTRAL_PASS_ON(kNvrtc, nvrtcGetCUBIN, program, image);
}
nvrtcResult nvrtcGetPTXSize(nvrtcProgram program, std::size_t* bytes) {
  SPECTRAL_PASS_ON(kNvrtc, nvrtcGetPTXSize, program, bytes);
}
nvrtcResult nvrtcGetPTX(nvrtcProgram program, char* image) { SPECTRAL_PASS_ON(kNvrtc, nvrtcGetPTX, program, image); }

cufftResult cufftCreate(cufftHandle* plan) { SPECTRAL_PASS_ON(kCufft, cufftCreate, plan); }
cufftResult cufftDestroy(cufftHandle plan) { SPECTRAL_PASS_ON(kCufft, cufftDestroy, plan); }
cufftResult cufftSetAutoAllocation(cufftHandle plan, int allocates) {
  SPECTRAL_PASS_ON(kCufft, cufftSetAutoAllocation, plan, allocates);
}
cufftResult cufftMakePlanMany64(cufftHandle plan, int rank, long long* sizes, long long* in_sizes, long long in_stride,
                                long long in_distance, long long* out_sizes, long long out_stride,
                                long long out_distance, cufftType type, long long batch, std::size_t* work_bytes) {
  SPECTRAL_PASS_ON(kCufft, cufftMakePlanMany64, plan, rank, sizes, in_sizes, in_stride, in_distance, out_sizes,
                   out_stride, out_distance, type, batch, work_bytes);
}
cufftResult cufftSetWorkArea(cufftHandle plan, void* area) { SPECTRAL_PASS_ON(kCufft, cufftSetWorkArea, plan, area); }
cufftResult cufftSetStream(cufftHandle plan, CUstream stream) {
  SPECTRAL_PASS_ON(kCufft, cufftSetStream, plan, stream);
}
cufftResult cufftExecR2C(cufftHandle plan, cufftReal* in, cufftComplex* out) {
  SPECTRAL_PASS_ON(kCufft, cufftExecR2C, plan, in, out);
}
