#include "stream/intake.h"

#include "stream/executor.h"
#include "stream/placement.h"

namespace spectral {

Block Intake::take(const Batch& input, Link& link, const Move& move) {
  if (input.frames == 0) return {};
  const std::optional<Task> task = link.join(input);
  Block rows = task ? task->chain->executor->execute(*task).block : input.block();
  const Chain& own = *link.own_chain();
  std::shared_ptr<Gpu> gpu = own.placement.backend == Backend::cpu && !task ? nullptr : rows.gpu;
  if (own.placement.backend == Backend::cuda && !gpu) gpu = open_gpu(own.placement);
  if (has_begun_ && workspace_.gpu() == gpu) return rows;
  move(gpu);
  workspace_ = Workspace(gpu);
  has_begun_ = true;
  if (!task)
    link.observer().plan_started({gpu != nullptr, gpu ? "fused" : "simd", gpu ? own.later_kernels : 1, own.name});
  return rows;
}

}  // namespace spectral
