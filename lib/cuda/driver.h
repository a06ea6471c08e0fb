// The CUDA driver, looked up at run time: nothing links to it, so everything loads on a machine without one.
#pragma once

#include <cuda.h>

#include <string_view>

namespace spectral::cuda {

// clang-format off
#define SPECTRAL_DRIVER_FUNCTIONS(X)                                                                              \
  X(cuInit) X(cuGetErrorString) X(cuDeviceGetCount) X(cuDeviceGet) X(cuDeviceGetName) X(cuDeviceGetAttribute)     \
  X(cuDevicePrimaryCtxRetain) X(cuCtxPushCurrent) X(cuCtxPopCurrent) X(cuCtxGetDevice) X(cuMemAlloc) X(cuMemFree) \
  X(cuMemHostAlloc) X(cuMemFreeHost) X(cuMemcpyAsync) X(cuMemcpy2DAsync) X(cuMemsetD8Async) X(cuStreamCreate)     \
  X(cuStreamDestroy) X(cuStreamSynchronize) X(cuModuleLoadData) X(cuModuleUnload) X(cuModuleGetFunction)          \
  X(cuFuncSetAttribute) X(cuLaunchKernel) X(cuPointerGetAttributes) X(cuEventCreate) X(cuEventDestroy)            \
  X(cuEventRecord) X(cuStreamWaitEvent)
// clang-format on

struct Driver {
#define SPECTRAL_DECLARE(name) decltype(&::name) name = nullptr;  // NOLINT(bugprone-macro-parentheses)
  SPECTRAL_DRIVER_FUNCTIONS(SPECTRAL_DECLARE)
#undef SPECTRAL_DECLARE
  int version = 0;  // The newest CUDA that it supports, such as 12080.
};

// Loads and starts the driver on first use.
const Driver& driver();

// Throws GpuError, saying that `action` failed and why, unless `result` is success.
void check(CUresult result, std::string_view action);

// Makes a context current until the end of the scope. If that fails, so do the calls made in it.
class Current {
 public:
  explicit Current(CUcontext context) : pushed_(driver().cuCtxPushCurrent(context) == CUDA_SUCCESS) {}
  Current(const Current&) = delete;
  Current& operator=(const Current&) = delete;
  ~Current() {
    CUcontext popped = nullptr;
    if (pushed_) driver().cuCtxPopCurrent(&popped);
  }

 private:
  bool pushed_;
};

}  // namespace spectral::cuda
