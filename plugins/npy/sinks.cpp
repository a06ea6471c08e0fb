#include "npy/sinks.h"

#include <fcntl.h>

#include "common/handles.h"

namespace spectral::gst {
namespace {

enum class Seeking { unknown, possible, impossible };

Seeking ask_seeking(GstPad* source) {
  const Query query(gst_query_new_seeking(GST_FORMAT_BYTES));
  if (gst_pad_peer_query(source, query.get()) == FALSE) return Seeking::unknown;
  gboolean seekable = FALSE;
  gst_query_parse_seeking(query.get(), nullptr, &seekable, nullptr, nullptr);
  return seekable != FALSE ? Seeking::possible : Seeking::impossible;
}

// No query tells this, so it is read from the properties of filesink and fdsink.
bool appends(GstElement* sink) {
  const auto number = [&](const char* name, int otherwise) {
    const GParamSpec* spec = g_object_class_find_property(G_OBJECT_GET_CLASS(sink), name);
    if (spec == nullptr || g_value_type_transformable(spec->value_type, G_TYPE_INT) == FALSE) return otherwise;
    g_auto(GValue) value = G_VALUE_INIT;
    g_object_get_property(G_OBJECT(sink), name, g_value_init(&value, G_TYPE_INT));
    return g_value_get_int(&value);
  };
  constexpr int kFileModeAppend = 2;
  const int flags = fcntl(number("fd", -1), F_GETFL);
  return number("append", 0) != 0 || number("file-mode", 0) == kFileModeAppend ||
         (flags >= 0 && (flags & O_APPEND) != 0);
}

// Whether `source` leads to a pipe or to a file that is appended to, on any branch.
gboolean leads_to_stream(GstPad* source, void* /*unused*/) {
  const Object<GstPad> peer(gst_pad_get_peer(source));
  if (!peer) return FALSE;
  const Object<GstElement> next(gst_pad_get_parent_element(peer.get()));
  if (ask_seeking(source) == Seeking::impossible || (next && appends(next.get()))) return TRUE;
  return gst_pad_forward(peer.get(), leads_to_stream, nullptr);
}

}  // namespace

bool can_overwrite(GstPad* source) {
  return ask_seeking(source) == Seeking::possible && leads_to_stream(source, nullptr) == FALSE;
}

bool seek_sink(GstPad* source, guint64 offset) {
  GstSegment bytes{};
  gst_segment_init(&bytes, GST_FORMAT_BYTES);
  bytes.start = bytes.time = bytes.position = offset;
  const Event event(gst_event_new_segment(&bytes));
  gst_pad_push_event(source, gst_event_ref(event.get()));
  // That call hides the refusal of a sticky event, but a pad keeps only those that it has accepted.
  const Object<GstPad> peer(gst_pad_get_peer(source));
  if (!peer) return true;
  const Event kept(gst_pad_get_sticky_event(peer.get(), GST_EVENT_SEGMENT, 0));
  return (kept && gst_event_get_seqnum(kept.get()) == gst_event_get_seqnum(event.get())) ||
         GST_PAD_IS_FLUSHING(source) || GST_PAD_IS_FLUSHING(peer.get());
}

}  // namespace spectral::gst
