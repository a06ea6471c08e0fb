#pragma once

#include <cufft.h>

#include <memory>

#include "core/portable.h"
#include "core/transform_shape.h"
#include "cuda/context.h"

namespace spectral::cuda {

// cuFFT's forward transform of a fixed number of dense, real rows.
class CufftBatch {
 public:
  CufftBatch(const std::shared_ptr<Context>& context, const TransformShape& shape, int rows);

  // cuFFT carries two real lines of odd length as one complex line, so that in a batch a row's NaN or loudness would
  // spoil its neighbour.
  static bool keeps_rows_apart(const TransformShape& shape) { return is_packed(shape); }

  // The context is current. `in` may be overwritten.
  void run(Byte* in, Byte* out, void* stream) const;

 private:
  std::shared_ptr<std::byte> work_area_;
  std::shared_ptr<cufftHandle> plan_;
};

}  // namespace spectral::cuda
