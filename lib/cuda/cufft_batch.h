#pragma once

#include <cufft.h>

#include <memory>

#include "cuda/context.h"
#include "steps/fft/bins.h"

namespace spectral::cuda {

// cuFFT's forward transform of a fixed number of dense rows.
class CufftBatch {
 public:
  CufftBatch(const std::shared_ptr<Context>& context, const TransformShape& shape, int rows);

  // The context is current. `in` may be overwritten.
  void run(Byte* in, Byte* out, void* stream) const;

 private:
  bool iq_;
  std::shared_ptr<std::byte> work_area_;
  std::shared_ptr<cufftHandle> plan_;
};

}  // namespace spectral::cuda
