#include "common/head_element.h"

#include "common/executor.h"
#include "common/layout_caps.h"
#include "common/pinned.h"
#include "common/queries.h"
#include "video/lateness.h"

namespace spectral::gst {

void HeadElement::set_source(const Source& source, const GstCaps* input) {
  source_ = source;
  source_caps_ = Caps(gst_caps_copy(input));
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

void HeadElement::negotiate() {
  ComputingBase::negotiate();
  sends_origin_ = ask_who_wants_origin(source_pad()) != nullptr;
}

std::optional<bool> HeadElement::answer_query(GstQuery* query) {
  if (is_custom_query(query, kOriginRequest)) {
    if (!sends_origin_) gst_pad_mark_reconfigure(source_pad());
    return true;
  }
  // What comes after this element is no concern of an earlier head's.
  if (is_custom_query(query, kOriginQuery) || is_custom_query(query, kEveryPictureQuery)) return false;
  return ComputingBase::answer_query(query);
}

void HeadElement::send_origin(decltype(Origin::part) part) {
  gst_pad_push_event(source_pad(), origin_event({source_caps_, segment(), std::move(part)}).release());
}

void HeadElement::follow_work() {
  const bool has_moved = feed().has_moved;
  if (wish().backend != Backend::automatic || has_moved == (gpu_ != nullptr)) return;
  gpu_ = has_moved ? open_gpu(wish()) : nullptr;
  gst_pad_push_event(sink_pad(), gst_event_new_reconfigure());
}

Object<GstAllocator> HeadElement::pinned_allocator() const { return gpu_ ? new_pinned_allocator(gpu_) : nullptr; }

void HeadElement::stop() {
  source_.reset();
  run_.reset();
  executor_.reset();
  gpu_.reset();
  feed().has_moved = false;
}

}  // namespace spectral::gst
