#include "cuda/kernel.h"

#include <array>

namespace spectral::cuda {

Kernel::Kernel(Context& context, KernelSource source, std::span<const Stage> stages)
    : source_(std::move(source)), function_(context.load(source_.text, source_.shared_bytes)) {
  for (const Stage& stage : stages) {
    std::shared_ptr<const float>& table = tables_.emplace_back();
    std::visit(
        [&](const auto& kind) {
          if constexpr (requires { kind.table; }) table = context.upload(kind.table);
        },
        stage);
  }
}

void Kernel::launch_with(const void* args, const Launch& launch, std::span<const Stage> stages, void* stream) const {
  using Values = std::array<const void*, 8>;
  std::array<Values, kMaxFusedStages> copies;
  std::array<const void*, 2 + kMaxFusedStages> parameters{args, &launch};
  for (std::size_t index = 0, count = 0; index < stages.size(); ++index) {
    std::visit(
        [&](const auto& stage) {
          if constexpr (requires { stage.values; }) {
            static_assert(sizeof stage.values <= sizeof(Values));
            auto* const values = new (&copies.at(count)) auto(stage.values);
            if constexpr (requires { stage.table; }) values->table = tables_[index].get();
            parameters[2 + count++] = values;
          }
        },
        stages[index]);
  }
  check(driver().cuLaunchKernel(function_.get(), source_.blocks(launch.rows), 1, 1, source_.threads, 1, 1,
                                source_.shared_bytes, static_cast<CUstream>(stream),
                                const_cast<void**>(parameters.data()), nullptr),
        "launching a kernel");
}

}  // namespace spectral::cuda
