// The kernels of a program that cannot be one. This needs no GPU.
#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "cuda/kernel_source.h"

namespace spectral::cuda {

// A kernel, or a transform that is left to cuFFT. It reads what the last link that is no survey has written, or if
// there is none the source.
struct ChainLink {
  std::variant<KernelSource, TransformShape> work;
  Int64 row_bytes = 0;  // Of its result. A survey has none.
  // The program's stages that it takes values of.
  std::size_t first_stage = 0;
  std::size_t stages = 0;
  std::vector<Complex<float>> twiddles{};
};

struct ChainSource {
  std::optional<LoadCode> load;
  std::vector<ChainLink> links;
};

// For a GPU that gives a block so much shared memory.
ChainSource chain_source(const Program& program, int shared_bytes);

}  // namespace spectral::cuda
