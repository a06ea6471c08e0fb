#pragma once

#include <memory>

#include "cuda/context.h"
#include "cuda/kernel_source.h"

namespace spectral::cuda {

// A kernel that is loaded in a context.
class Kernel {
 public:
  // It runs so many `stages` of a program, from number `first_stage` on.
  Kernel(Context& context, KernelSource source, std::size_t first_stage = 0, std::size_t stages = 0);

  // The context is current. The stages take their values from `job`, which may be null if there are none.
  void launch(const void* args, const Launch& launch, const Job* job, void* stream) const;

 private:
  KernelSource source_;
  std::shared_ptr<CUfunc_st> function_;
  std::size_t first_stage_;
  std::size_t stages_;
  std::vector<std::shared_ptr<const float>> tables_;
};

// A load's tables on the GPU.
class LoadTables {
 public:
  LoadTables(Context& context, const LoadCode& load)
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
