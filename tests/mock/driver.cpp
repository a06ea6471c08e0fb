// A libcuda.so.1 with one GPU that computes nothing. It names each kernel that it is given on standard error.
// MOCK_CAPABILITY (such as 86) and MOCK_DRIVER_VERSION (such as 12080) say what it passes for. With MOCK_GATE, it
// starts only once that file exists. With MOCK_GPUS it has so many, and names each that is opened. With
// MOCK_TRACE it names all that is queued on a stream, and all that would wait for one.
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <string>
#include <string_view>

#include "cuda/driver.h"

namespace {

int setting(const char* name) { return std::stoi(std::getenv(name)); }

CUresult trace(const char* action, const void* stream = nullptr) {
  if (std::getenv("MOCK_TRACE") != nullptr)
    std::cerr << action << ' ' << reinterpret_cast<std::uintptr_t>(stream) << '\n';
  return CUDA_SUCCESS;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
CUresult cuDriverGetVersion(int* version) {
  *version = setting("MOCK_DRIVER_VERSION");
  return CUDA_SUCCESS;
}

CUresult cuInit(unsigned /*flags*/) {
  const char* gate = std::getenv("MOCK_GATE");
  if (gate != nullptr) std::cerr << "waiting at the gate\n";
  while (gate != nullptr && access(gate, F_OK) != 0) usleep(1000);
  return CUDA_SUCCESS;
}

// NVRTC asks a driver that has started for its cache.
CUresult cuGetExportTable(const void** /*table*/, const CUuuid* /*name*/) { return CUDA_ERROR_NOT_SUPPORTED; }

CUresult cuDeviceGetCount(int* count) {
  *count = std::getenv("MOCK_GPUS") != nullptr ? setting("MOCK_GPUS") : 1;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice* device, int number) {
  if (std::getenv("MOCK_GPUS") != nullptr) std::cerr << "opened GPU " + std::to_string(number) + "\n";
  *device = number;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute which, CUdevice /*device*/) {
  if (which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) *value = setting("MOCK_CAPABILITY") / 10;
  if (which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR) *value = setting("MOCK_CAPABILITY") % 10;
  if (which == CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN) *value = 64 << 10;
  return CUDA_SUCCESS;
}

// Memory lasts as long as the process.
CUresult cuMemHostAlloc(void** data, size_t bytes, unsigned /*flags*/) {
  *data = std::calloc(bytes, 1);
  return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) {
  return cuMemHostAlloc(reinterpret_cast<void**>(address), bytes, 0);
}

CUresult cuMemFree(CUdeviceptr /*address*/) { return trace("wait"); }
CUresult cuStreamSynchronize(CUstream stream) { return trace("wait", stream); }
CUresult cuStreamWaitEvent(CUstream stream, CUevent /*event*/, unsigned /*flags*/) { return trace("order", stream); }
CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D* /*rows*/, CUstream stream) { return trace("copy", stream); }
CUresult cuMemcpyAsync(CUdeviceptr /*to*/, CUdeviceptr /*from*/, size_t /*bytes*/, CUstream stream) {
  return trace("copy", stream);
}

CUresult cuLaunchKernel(CUfunction /*kernel*/, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                        CUstream stream, void** /*arguments*/, void** /*extra*/) {
  return trace("launch", stream);
}

CUresult cuModuleLoadData(CUmodule* /*module*/, const void* image) {
  const std::string_view code = static_cast<const char*>(image);
  const std::size_t target = code.find(".target");
  if (code.starts_with("\177ELF")) {
    std::cerr << "loaded machine code\n";
  } else {
    std::cerr << "loaded PTX with " << code.substr(target, code.find('\n', target) - target) << '\n';
  }
  return CUDA_SUCCESS;
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
