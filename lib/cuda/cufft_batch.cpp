#include "cuda/cufft_batch.h"

#include <vector>

#include "spectral/require.h"

namespace spectral::cuda {
namespace {

void check(cufftResult result, std::string_view action) {
  if (result == CUFFT_SUCCESS) return;
  throw GpuError(text("cuFFT failed in ", action, result == CUFFT_ALLOC_FAILED ? ": out of GPU memory" : "",
                      " (cuFFT error ", result, ")"));
}

}  // namespace

CufftBatch::CufftBatch(const std::shared_ptr<Context>& context, const TransformShape& shape, int rows)
    : complex_(!is_packed(shape)) {
  if (complex_ && !shape.iq) {
    odd_ = OddLines{{*context, odd_lines_source("widen", shape.width, shape.width)},
                    {*context, odd_lines_source("keep_half", shape.width, spectrum_width(shape))},
                    context->allocate(sizeof(cufftComplex) * shape.width * shape.height * rows),
                    shape.height * rows};
  }
  const Current current = context->make_current();
  cufftHandle plan = 0;
  check(cufftCreate(&plan), "starting");
  plan_.reset(new cufftHandle(plan), [context](const cufftHandle* owned) {
    const Current again = context->make_current();
    cufftDestroy(*owned);
    delete owned;
  });
  std::vector<long long> sizes{shape.width};
  if (shape.height > 1) sizes.insert(sizes.begin(), shape.height);
  std::size_t work_bytes = 0;
  check(cufftSetAutoAllocation(plan, 0), "planning");
  check(cufftMakePlanMany64(plan, static_cast<int>(sizes.size()), sizes.data(), nullptr, 1, 0, nullptr, 1, 0,
                            complex_ ? CUFFT_C2C : CUFFT_R2C, rows, &work_bytes),
        text("planning size ", shape.width, " x ", shape.height));
  work_area_ = context->allocate(work_bytes);
  check(cufftSetWorkArea(plan, work_area_.get()), "planning");
}

void CufftBatch::run(Byte* in, Byte* out, void* stream) const {
  check(cufftSetStream(*plan_, static_cast<CUstream>(stream)), "taking a stream");
  if (!odd_) return transform(in, out);
  auto* const wide = reinterpret_cast<Byte*>(odd_->wide.get());
  odd_->widen.launch(&in, {.output = wide, .rows = odd_->count}, nullptr, stream);
  transform(wide, wide);
  odd_->keep_half.launch(&wide, {.output = out, .rows = odd_->count}, nullptr, stream);
}

void CufftBatch::transform(Byte* in, Byte* out) const {
  auto* const bins = reinterpret_cast<cufftComplex*>(out);
  check(complex_ ? cufftExecC2C(*plan_, reinterpret_cast<cufftComplex*>(in), bins, CUFFT_FORWARD)
                 : cufftExecR2C(*plan_, reinterpret_cast<cufftReal*>(in), bins),
        "a transform");
}

}  // namespace spectral::cuda
