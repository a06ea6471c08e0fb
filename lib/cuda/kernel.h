#pragma once

#include <memory>
#include <span>

#include "cuda/context.h"
#include "cuda/kernel_source.h"

namespace spectral::cuda {

// A kernel that is loaded in a context.
class Kernel {
 public:
  // `stages` are those whose values it takes.
  Kernel(Context& context, KernelSource source, std::span<const Stage> stages = {});

  // The context is current.
  void launch_with(const void* args, const Launch& launch, std::span<const Stage> stages, void* stream) const;
  void launch(const SourceArgs& args, const Launch& launch, std::span<const Stage> stages, void* stream) const {
    launch_with(std::visit([](const auto& kind) -> const void* { return &kind; }, args), launch, stages, stream);
  }

 private:
  KernelSource source_;
  std::shared_ptr<CUfunc_st> function_;
  std::vector<std::shared_ptr<const float>> tables_;  // One for each stage.
};

// A load's tables on the GPU.
class LoadTables {
 public:
  LoadTables(Context& context, const LoadPiece& load)
      : window_(context.upload(load.window)), channels_(context.upload(load.channels)) {}

  Launch launch(int first_row, int rows, Byte* output) const {
    return {
        .window = window_.get(), .channels = channels_.get(), .output = output, .first_row = first_row, .rows = rows};
  }

 private:
  std::shared_ptr<const float> window_;
  std::shared_ptr<const int> channels_;
};

}  // namespace spectral::cuda
