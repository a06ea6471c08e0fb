#include "source/receiver.h"

#include "negotiation/queries.h"

namespace spectral::gst {
namespace {

// Asks upstream for the source. Also true while the branch hangs loose, as it may yet be linked to a sender.
gboolean request_source(GstPad* sink_pad, void* /*unused*/) {
  const Object<GstPad> peer(gst_pad_get_peer(sink_pad));
  return static_cast<gboolean>(!peer || gst_pad_query(peer.get(), new_custom_query(kSourceRequest).get()) != FALSE ||
                               gst_pad_forward(peer.get(), request_source, nullptr) != FALSE);
}

}  // namespace

const SourceData* SourceReceiver::receive(GstEvent* event) {
  source_ = source_in(event);
  is_cut_off_ = !source_;
  if (!source_) return nullptr;
  const auto* signal = source_->signal();
  // A result of several pictures has the offset of its first.
  due_ = signal != nullptr ? SampleRange{signal->first_frame, signal->first_frame + signal->count}
                           : SampleRange{0, static_cast<std::int64_t>(source_->number) + 1};
  return source_.get();
}

void SourceReceiver::expire_unless_cut_as(const Layout& layout) {
  const auto* signal = source_ ? source_->signal() : nullptr;
  if (signal == nullptr) return;
  const Layout own = layout_of({signal->frames, {}});
  if (own.x != layout.x || own.window != layout.window) expire();
}

bool SourceReceiver::claim(GstBuffer* buffer, std::int64_t frames) {
  if (!GST_BUFFER_OFFSET_IS_VALID(buffer)) return true;
  const auto first = static_cast<std::int64_t>(buffer->offset);
  if (first < due_.begin || first > due_.end - frames) return false;
  if (source_->signal() != nullptr) due_.begin = first + frames;
  return true;
}

const SourceData* SourceReceiver::source_of(GstBuffer* buffer, std::int64_t frames, GstPad* sink_pad,
                                            const char* complaint) {
  if (source_ && claim(buffer, frames)) {
    has_served_ = true;
    return source_.get();
  }
  require_stream(!is_cut_off_ && request_source(sink_pad, nullptr) != FALSE, complaint);
  has_dropped_ = true;
  return nullptr;
}

}  // namespace spectral::gst
