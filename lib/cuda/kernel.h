#pragma once

#include <memory>
#include <span>

#include "cuda/context.h"
#include "cuda/kernel_source.h"

namespace spectral::cuda {

// A kernel that is loaded in a context.
class Kernel {
 public:
  Kernel(Context& context, KernelSource source)
      : source_(std::move(source)), function_(context.load(source_.text, source_.shared_bytes)) {}

  // The context is current.
  void launch(const SourceArgs& args, const Launch& launch, std::span<const Stage> steps, void* stream) const;

 private:
  KernelSource source_;
  std::shared_ptr<CUfunc_st> function_;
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
