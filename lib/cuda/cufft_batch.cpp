#include "cuda/cufft_batch.h"

#include <vector>

#include "spectral/require.h"

namespace spectral::cuda {
namespace {

void check_cufft(cufftResult result, std::string_view action) {
  if (result == CUFFT_SUCCESS) return;
  throw GpuError(text("cuFFT failed in ", action, result == CUFFT_ALLOC_FAILED ? ": out of GPU memory" : "",
                      " (cuFFT error ", result, ")"));
}

}  // namespace

CufftBatch::CufftBatch(const std::shared_ptr<Context>& context, const TransformShape& shape, int rows) {
  const Current current = context->make_current();
  cufftHandle plan = 0;
  check_cufft(cufftCreate(&plan), "starting");
  plan_.reset(new cufftHandle(plan), [context](const cufftHandle* owned) {
    const Current again = context->make_current();
    cufftDestroy(*owned);
    delete owned;
  });
  std::vector<long long> sizes{shape.width};
  if (shape.height > 1) sizes.insert(sizes.begin(), shape.height);
  std::size_t work_bytes = 0;
  check_cufft(cufftSetAutoAllocation(plan, 0), "planning");
  check_cufft(cufftMakePlanMany64(plan, static_cast<int>(sizes.size()), sizes.data(), nullptr, 1, 0, nullptr, 1, 0,
                                  CUFFT_R2C, rows, &work_bytes),
              text("planning size ", shape.width, " x ", shape.height));
  work_area_ = context->allocate(work_bytes);
  check_cufft(cufftSetWorkArea(plan, work_area_.get()), "planning");
}

void CufftBatch::run(Byte* in, Byte* out, void* stream) const {
  check_cufft(cufftSetStream(*plan_, static_cast<CUstream>(stream)), "taking a stream");
  check_cufft(cufftExecR2C(*plan_, reinterpret_cast<cufftReal*>(in), reinterpret_cast<cufftComplex*>(out)),
              "a transform");
}

}  // namespace spectral::cuda
