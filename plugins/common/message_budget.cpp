#include "common/message_budget.h"

#include "common/handles.h"

namespace spectral::gst {
namespace {

// A reader that takes no message for so long has stopped reading.
constexpr GTimeSpan kReaderPatience = 5 * G_TIME_SPAN_SECOND;

// The number of the message that the application would read next, or GST_SEQNUM_INVALID if it has read all.
guint32 oldest_unread(GstElement* element) {
  Object<GstObject> top(GST_OBJECT(gst_object_ref(element)));
  while (GstObject* parent = gst_object_get_parent(top.get())) top.reset(parent);
  const Object<GstBus> bus(gst_element_get_bus(GST_ELEMENT(top.get())));
  const std::unique_ptr<GstMessage, UnrefMiniObject> message(bus ? gst_bus_peek(bus.get()) : nullptr);
  return message ? gst_message_get_seqnum(message.get()) : GST_SEQNUM_INVALID;
}

bool has_live_input(GstPad* sink) {
  gboolean is_live = FALSE;
  const Query query(gst_query_new_latency());
  if (gst_pad_peer_query(sink, query.get()) != FALSE) gst_query_parse_latency(query.get(), &is_live, nullptr, nullptr);
  return is_live != FALSE;
}

}  // namespace

std::size_t MessageBudget::bytes_for(std::size_t arrays, std::size_t length) {
  // The message with its other fields, and the arrays, whose values GLib allocates in eights.
  return 1280 + arrays * (96 + sizeof(GValue) * ((length + 7) / 8 * 8));
}

bool MessageBudget::await_room(GstElement* element, std::size_t bytes) {
  const Object<GstPad> sink(gst_element_get_static_pad(element, "sink"));
  for (gint64 deadline = 0; *unread_bytes_ + bytes > kLimitBytes; g_usleep(G_TIME_SPAN_MILLISECOND)) {
    const guint32 oldest = oldest_unread(element);
    if (oldest == GST_SEQNUM_INVALID) {
      // The application has taken them all, and those that it keeps are its own affair.
      unread_bytes_ = std::make_shared<Counter>(0);
      break;
    }
    if (std::exchange(oldest_, oldest) != oldest && !has_live_input(sink.get()))
      deadline = g_get_monotonic_time() + kReaderPatience;
    if (g_get_monotonic_time() > deadline || GST_PAD_IS_FLUSHING(sink.get())) return false;
  }
  return true;
}

bool MessageBudget::admits(GstElement* element, std::size_t bytes) {
  if (*unread_bytes_ + bytes <= kLimitBytes || (bytes <= kLimitBytes && await_room(element, bytes))) return true;
  if (std::exchange(has_warned_, true)) return false;
  post_warning(element,
               bytes > kLimitBytes
                   ? text("messages are left out, as one would take ", bytes >> 20, " MiB and the limit is ",
                          kLimitBytes >> 20, " MiB: take the results from buffers, and set post-messages=false")
                   : text("messages are left out while ", kLimitBytes >> 20,
                          " MiB of them wait on the bus: read the bus, raise interval, or set post-messages=false"));
  return false;
}

void MessageBudget::post(GstElement* element, GstStructure* fields, std::size_t bytes) {
  struct Share {
    std::shared_ptr<Counter> counter;
    std::size_t bytes;
  };
  GstMessage* message = gst_message_new_element(GST_OBJECT(element), fields);
  gst_mini_object_weak_ref(
      GST_MINI_OBJECT_CAST(message),
      [](void* own, GstMiniObject*) {
        const std::unique_ptr<Share> share(static_cast<Share*>(own));
        *share->counter -= share->bytes;
      },
      new Share{unread_bytes_, bytes});
  *unread_bytes_ += bytes;
  if (!oldest_) oldest_ = oldest_unread(element);
  gst_element_post_message(element, message);
}

}  // namespace spectral::gst
