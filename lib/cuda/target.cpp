#include "cuda/target.h"

#include <algorithm>
#include <string>

#include "spectral/require.h"

namespace spectral::cuda {
namespace {

constexpr int kOldestMajor = 12;

int major_of(int version) { return version / 1000; }
std::string cuda_name(int version) { return text("CUDA ", major_of(version), ".", version % 1000 / 10); }
std::string capability_name(int capability) { return text(capability / 10, ".", capability % 10); }

}  // namespace

Target choose_target(const Compiler& compiler, int capability) {
  int nearest = 0;
  for (const int known : compiler.capabilities) {
    if (known <= capability) nearest = std::max(nearest, known);
  }
  if (nearest >= kOldestCapability) return {nearest, nearest != capability};
  const int oldest = std::max(kOldestCapability, std::ranges::min(compiler.capabilities));
  throw GpuError(text("the GPU has compute capability ", capability_name(capability), ", and this build, with ",
                      cuda_name(compiler.version), ", needs ", capability_name(oldest), " or later",
                      oldest == kOldestCapability ? ""
                                                  : text(". A build with CUDA ", kOldestMajor, " takes ",
                                                         capability_name(kOldestCapability), " or later")));
}

void check_driver(int driver_version, int toolkit_version) {
  const int needed = major_of(toolkit_version);
  const int present = major_of(driver_version);
  if (present >= needed) return;
  const char* const release = needed == 12 ? " (release 525)" : needed == 13 ? " (release 580)" : "";
  throw GpuError(text("the NVIDIA driver is for ", cuda_name(driver_version), ", and this build uses ",
                      cuda_name(toolkit_version), ": install a driver for ", cuda_name(1000 * needed), release,
                      " or later", present < kOldestMajor ? "" : text(", or build with any CUDA ", present)));
}

void check_gpu(const Compiler& compiler, int capability, int driver_version) {
  check_driver(driver_version, compiler.version);
  if (!choose_target(compiler, capability).is_ptx || driver_version >= compiler.version) return;
  throw GpuError(text(cuda_name(compiler.version), " has only PTX for compute capability ", capability_name(capability),
                      ", which the NVIDIA driver, for ", cuda_name(driver_version),
                      ", cannot read: install a driver for ", cuda_name(compiler.version), " or later, or build with ",
                      cuda_name(driver_version)));
}

}  // namespace spectral::cuda
