#pragma once

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#define SPECTRAL_NVTX(call) call
#else
#define SPECTRAL_NVTX(call)
#endif

namespace spectral::cuda {

// Marks its scope on the timeline of Nsight. It costs nothing to speak of without a profiler.
class TraceRange {
 public:
  explicit TraceRange([[maybe_unused]] const char* name) { SPECTRAL_NVTX(nvtxRangePushA(name)); }
  TraceRange(const TraceRange&) = delete;
  TraceRange& operator=(const TraceRange&) = delete;
  ~TraceRange() { SPECTRAL_NVTX(nvtxRangePop()); }
};

}  // namespace spectral::cuda
