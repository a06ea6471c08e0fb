// Which GPUs and drivers a toolkit serves. Versions are as CUDA counts them, such as 12080 for 12.8, and compute
// capabilities are such as 86 for 8.6.
#pragma once

#include <vector>

namespace spectral::cuda {

// Kernels read their arguments in place, as __grid_constant__.
constexpr int kOldestCapability = 70;

struct Compiler {
  int version = 0;
  std::vector<int> capabilities;  // Those that it knows.
};

struct Target {
  int capability = 0;
  bool is_ptx = false;  // Which the driver compiles for the GPU.

  bool operator==(const Target&) const = default;
};

// Machine code for a GPU that the compiler knows, or else PTX for the nearest older one. Each of these functions throws
// a GpuError that names the versions that would work.
Target choose_target(const Compiler& compiler, int capability);

// A driver runs the libraries and the machine code of every toolkit up to its own major version,
void check_driver(int driver_version, int toolkit_version);
// but no PTX that is newer than itself.
void check_gpu(const Compiler& compiler, int capability, int driver_version);

}  // namespace spectral::cuda
