#include "element/source_element.h"

#include "memory/pinned.h"
#include "negotiation/queries.h"
#include "timing/lateness.h"
#include "video/cuda_memory.h"

namespace spectral::gst {

// True if it is another.
bool SourceElement::find_gpu() {
  const std::shared_ptr<Gpu> gpu = takes_host_memory_ && has_stream() ? StreamAccess::input_gpu(stream()) : nullptr;
  return std::exchange(gpu_, gpu) != gpu;
}

void SourceElement::announce(const GstCaps* input, const Caps& output) {
  source_caps_ = Caps(gst_caps_copy(input));
  takes_host_memory_ = !is_in_cuda_memory(input);
  find_gpu();
  set_output_caps(output);
}

void SourceElement::negotiate() {
  const Query latency(gst_query_new_latency());
  gboolean is_live = TRUE;
  if (gst_pad_peer_query(sink_pad(), latency.get()) != FALSE)
    gst_query_parse_latency(latency.get(), &is_live, nullptr, nullptr);
  is_live_ = is_live != FALSE;
  embedding().can_batch = !is_live_ && std::holds_alternative<Frames>(settings().source);
  embedding().copies_source = sends_source_ = ask_who_wants_source(source_pad()) != nullptr;
  Element::negotiate();
  find_gpu();
}

bool SourceElement::query(GstPad* pad, GstQuery* query) {
  if (is_custom_query(query, kSourceRequest)) {
    if (!sends_source_) gst_pad_mark_reconfigure(source_pad());
    return true;
  }
  // What comes after this element is no concern of an earlier one of its kind.
  if (is_custom_query(query, kSourceQuery) || is_custom_query(query, kEveryPictureQuery) || !Element::query(pad, query))
    return false;
  if (pad == sink_pad() && GST_QUERY_TYPE(query) == GST_QUERY_CAPS)
    restrict_caps(query, ask_who_wants_source(source_pad()));
  return true;
}

void SourceElement::send_source(SourceData source) {
  source.caps = source_caps_;
  source.segment = segment();
  gst_pad_push_event(source_pad(), new_source_event(std::move(source)).release());
}

void SourceElement::follow_gpu() {
  if (find_gpu()) gst_pad_push_event(sink_pad(), gst_event_new_reconfigure());
}

Object<GstAllocator> SourceElement::pinned_allocator() const { return gpu_ ? new_pinned_allocator(gpu_) : nullptr; }

void SourceElement::reset(Reset reason) {
  if (has_stream()) stream().reset();
  if (reason != Reset::stop) return;
  gpu_.reset();
  uploader_ = {};
}

}  // namespace spectral::gst
