#include "origin/receiver.h"

#include "common/queries.h"

namespace spectral::gst {
namespace {

// Asks upstream for the origin. Also true while the branch hangs loose, as it may yet be linked to a head.
gboolean request_origin(GstPad* sink_pad, void* /*unused*/) {
  const Object<GstPad> peer(gst_pad_get_peer(sink_pad));
  return static_cast<gboolean>(!peer || gst_pad_query(peer.get(), new_custom_query(kOriginRequest).get()) != FALSE ||
                               gst_pad_forward(peer.get(), request_origin, nullptr) != FALSE);
}

}  // namespace

const Origin* OriginReceiver::receive(GstEvent* event) {
  origin_ = origin_in(event);
  is_cut_off_ = !origin_;
  if (!origin_) return nullptr;
  const auto* signal = std::get_if<SignalOrigin>(&origin_->part);
  // A result of several pictures has the offset of its first.
  due_ = signal != nullptr
             ? SampleRange{signal->first_frame, signal->first_frame + signal->count}
             : SampleRange{0, static_cast<std::int64_t>(std::get<PictureOrigin>(origin_->part).number) + 1};
  return origin_.get();
}

void OriginReceiver::expire_unless_cut_as(const Layout& layout) {
  const auto* signal = origin_ ? std::get_if<SignalOrigin>(&origin_->part) : nullptr;
  if (signal == nullptr) return;
  const Layout own = layout_of({signal->frames, {}});
  if (own.x != layout.x || own.window != layout.window) expire();
}

bool OriginReceiver::claim(GstBuffer* buffer, std::int64_t frames) {
  if (!GST_BUFFER_OFFSET_IS_VALID(buffer)) return true;
  const auto first = static_cast<std::int64_t>(buffer->offset);
  if (first < due_.begin || first > due_.end - frames) return false;
  if (std::holds_alternative<SignalOrigin>(origin_->part)) due_.begin = first + frames;
  return true;
}

const Origin* OriginReceiver::origin_of(GstBuffer* buffer, std::int64_t frames, GstPad* sink_pad,
                                        const char* complaint) {
  if (origin_ && claim(buffer, frames)) {
    has_served_ = true;
    return origin_.get();
  }
  require_stream(!is_cut_off_ && request_origin(sink_pad, nullptr) != FALSE, complaint);
  has_dropped_ = true;
  return nullptr;
}

}  // namespace spectral::gst
