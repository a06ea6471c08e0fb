// The NVRTC that compiles kernels.
#pragma once

#include <nvrtc.h>

namespace spectral::cuda {

// clang-format off
#define SPECTRAL_NVRTC_FUNCTIONS(X)                                                                               \
  X(nvrtcVersion) X(nvrtcGetErrorString) X(nvrtcGetNumSupportedArchs) X(nvrtcGetSupportedArchs)                   \
  X(nvrtcCreateProgram) X(nvrtcDestroyProgram) X(nvrtcCompileProgram) X(nvrtcGetProgramLogSize)                   \
  X(nvrtcGetProgramLog) X(nvrtcGetCUBINSize) X(nvrtcGetCUBIN) X(nvrtcGetPTXSize) X(nvrtcGetPTX)
// clang-format on

struct Nvrtc {
#define SPECTRAL_LINKED(name) decltype(&::name) name = &::name;  // NOLINT(bugprone-macro-parentheses)
  SPECTRAL_NVRTC_FUNCTIONS(SPECTRAL_LINKED)
#undef SPECTRAL_LINKED
};

// The toolkit's, unless SPECTRAL_TEST_NVRTC is the path of another libnvrtc. Throws GpuError if that does not load.
const Nvrtc& nvrtc();

}  // namespace spectral::cuda
