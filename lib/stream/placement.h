// Where a stream is asked to compute.
#pragma once

#include <spectral/stream.h>

#include "core/description.h"

namespace spectral {
inline namespace internal {

// The settings of a Placement.
SPECTRAL_API const Description& placement_description();

// `own`, with what it leaves open taken from `other`.
inline Placement completed(const Placement& own, const Placement& other) {
  return {own.backend == Backend::automatic ? other.backend : own.backend, own.device < 0 ? other.device : own.device,
          own.threads == 1 ? other.threads : own.threads, own.context != nullptr ? own.context : other.context};
}

// Whether one kernel can serve both.
inline bool are_compatible(const Placement& a, const Placement& b) {
  return completed(a, b).backend == completed(b, a).backend && completed(a, b).device == completed(b, a).device;
}

// Opens the GPU that `placement` names. The second says in its error what to do about backend=cuda.
std::shared_ptr<Gpu> start_cuda(const Placement& placement);
SPECTRAL_API std::shared_ptr<Gpu> open_gpu(const Placement& placement);

}  // namespace internal
}  // namespace spectral
