#include "cuda/kernel.h"

#include <array>
#include <utility>

namespace spectral::cuda {

Kernel::Kernel(Context& context, KernelSource source, std::size_t first_stage, std::size_t stages)
    : source_(std::move(source)),
      function_(context.load(source_.text, source_.shared_bytes)),
      first_stage_(first_stage),
      stages_(stages) {
  for (const auto& table : std::exchange(source_.tables, {}))
    tables_.push_back(table ? context.upload(*table) : nullptr);
}

void Kernel::launch(const void* args, const Launch& launch, const Job* job, void* stream) const {
  std::array<StageValues, kMaxFusedStages> values;
  std::array<const void*, 2 + kMaxFusedStages> parameters{args, &launch};
  for (std::size_t index = 0, count = 0; index < stages_; ++index) {
    const Stage& stage = job->program.stages[first_stage_ + index];
    if (is_transform(stage)) continue;
    StageValues& own = values.at(count) = stage.values;
    if (stage.is_per_frame)
      own = PerFrameValues{nullptr, job->values_of(first_stage_ + index), job->program.rows_per_frame};
    if (stage.table) own.point_to(tables_[count].get());
    parameters.at(2 + count++) = own.data();
  }
  check(driver().cuLaunchKernel(function_.get(), source_.blocks(launch.rows), 1, 1, source_.threads, 1, 1,
                                source_.shared_bytes, static_cast<CUstream>(stream),
                                const_cast<void**>(parameters.data()), nullptr),
        "launching a kernel");
}

}  // namespace spectral::cuda
