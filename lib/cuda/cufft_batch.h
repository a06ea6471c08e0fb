#pragma once

#include <cufft.h>

#include <memory>
#include <optional>

#include "cuda/kernel.h"

namespace spectral::cuda {

// cuFFT's forward transform of a fixed number of dense rows.
class CufftBatch {
 public:
  CufftBatch(const std::shared_ptr<Context>& context, const TransformShape& shape, int rows);

  // The context is current. `in` may be overwritten.
  void run(Byte* in, Byte* out, void* stream) const;

 private:
  // cuFFT carries two real lines of odd length as one complex line, so that a row's NaN or loudness would spoil its
  // neighbour. Such lines get a complex transform each.
  struct OddLines {
    Kernel widen;
    Kernel keep_half;
    std::shared_ptr<std::byte> wide;
    int count;
  };

  void transform(Byte* in, Byte* out) const;

  bool complex_;
  std::optional<OddLines> odd_;
  std::shared_ptr<std::byte> work_area_;
  std::shared_ptr<cufftHandle> plan_;
};

}  // namespace spectral::cuda
