#include "origin/receiver.h"

#include "common/queries.h"

namespace spectral::gst {
namespace {

// Results of several pictures have lower offsets than the last of those.
bool belongs_to(const Origin& origin, GstBuffer* buffer) {
  if (!GST_BUFFER_OFFSET_IS_VALID(buffer)) return true;
  if (const auto* picture = std::get_if<PictureOrigin>(&origin.part)) return buffer->offset <= picture->number;
  const auto& signal = std::get<SignalOrigin>(origin.part);
  return buffer->offset - signal.first_frame < static_cast<guint64>(signal.count);
}

// Also true while the branch hangs loose, when nothing upstream answers any query.
bool request_origin(GstPad* sink_pad) {
  return any_peer_answers(sink_pad, kOriginRequest) ||
         gst_pad_peer_query(sink_pad, Query(gst_query_new_latency()).get()) == FALSE ||
         any_peer_answers(sink_pad, kOriginRequest);
}

}  // namespace

const Origin* OriginReceiver::receive(GstEvent* event) {
  origin_ = origin_in(event);
  is_cut_off_ = !origin_;
  return origin_.get();
}

const Origin* OriginReceiver::origin_of(GstBuffer* buffer, GstPad* sink_pad, const char* complaint) {
  if (origin_ && belongs_to(*origin_, buffer)) return origin_.get();
  require_stream(!is_cut_off_ && request_origin(sink_pad), complaint);
  has_dropped_ = true;
  return nullptr;
}

}  // namespace spectral::gst
