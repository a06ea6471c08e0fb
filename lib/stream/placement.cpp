#include "stream/placement.h"

#include "cpu/threads.h"
#include "stream/backend_chooser.h"

namespace spectral {
inline namespace internal {

const Description& placement_description() {
  static const auto& description = *new Description{
      "placement",
      "Where to compute",
      {bound(&Placement::backend,
             {.name = "backend",
              .help = "Where to compute",
              .choices = {"Backend",
                          {{"auto", "As the rest of the chain, or else on the CPU until a GPU would repay its start"},
                           {"cpu", "With the CPU's SIMD instructions"},
                           {"cuda", "On an NVIDIA GPU; without one this is an error"}}}}),
       bound(&Placement::device,
             {.name = "cuda-device-id",
              .help = "Which GPU; -1 follows the rest of the chain or the input, and else takes GPU 0",
              .range = {-1}}),
       bound(&Placement::threads,
             {.name = "n-threads",
              .help = "Threads on the CPU; 0 is one for each core, and 1 follows the rest of the chain",
              .range = {0, cpu::kMaxThreads}})}};
  return description;
}

std::shared_ptr<Gpu> start_cuda(const Placement& placement) {
  std::shared_ptr<Gpu> gpu = placement.context != nullptr ? Gpu::adopt({placement.context, [](void*) {}})
                                                          : Gpu::open(std::max(placement.device, 0));
  BackendChooser::note_cuda_started();
  return gpu;
}

std::shared_ptr<Gpu> open_gpu(const Placement& placement) {
  try {
    return start_cuda(placement);
  } catch (const GpuError& error) {
    throw GpuError(text("backend=cuda has no usable GPU: ", error.what(), ". backend=cpu needs none"));
  }
}

}  // namespace internal
}  // namespace spectral
