#include "common/head_element.h"

#include "common/executor.h"
#include "common/layout_caps.h"
#include "common/pinned.h"

namespace spectral::gst {

void HeadElement::set_source(const Source& source, const GstCaps* input) {
  layout_of({source, {}});
  source_ = source;
  takes_host_memory_ = gst_caps_features_contains(gst_caps_get_features(input, 0), "memory:CUDAMemory") == FALSE;
  resolve_wish();
  forget_runs();
  set_output_caps(to_caps(run_->layout, input));
}

void HeadElement::forget_runs() {
  if (!source_) return;
  gpu_ = wish().backend == Backend::cuda && takes_host_memory_ ? open_gpu(wish()) : nullptr;
  run_ = make_run({*source_, {}}, nullptr, executor_);
}

Object<GstAllocator> HeadElement::pinned_allocator() const { return gpu_ ? new_pinned_allocator(gpu_) : nullptr; }

void HeadElement::stop() {
  source_.reset();
  run_.reset();
  executor_.reset();
  gpu_.reset();
}

}  // namespace spectral::gst
