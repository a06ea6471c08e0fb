#include "cuda/kernel.h"

#include <array>

namespace spectral::cuda {

void Kernel::launch(const SourceArgs& args, const Launch& launch, std::span<const Stage> steps, void* stream) const {
  constexpr std::size_t kMaxParameters = 16;
  std::array<const void*, kMaxParameters> parameters{
      std::visit([](const auto& kind) -> const void* { return &kind; }, args), &launch};
  for (std::size_t index = 0; index < steps.size(); ++index) {
    std::visit(
        [&](const auto& step) {
          if constexpr (requires { step.values; }) parameters.at(2 + index) = &step.values;
        },
        steps[index]);
  }
  check(driver().cuLaunchKernel(function_.get(), source_.blocks(launch.rows), 1, 1, source_.threads, 1, 1,
                                source_.shared_bytes, static_cast<CUstream>(stream),
                                const_cast<void**>(parameters.data()), nullptr),
        "launching a kernel");
}

}  // namespace spectral::cuda
