#include "source/source_event.h"

#include "negotiation/queries.h"

namespace spectral::gst {
namespace {

// Stored GDP streams have events of this name.
constexpr const char* kName = "GstSpectralOrigin";
using Shared = std::shared_ptr<const SourceData>;

GQuark source_key() { return g_quark_from_static_string(kName); }

Caps caps_in(const GstStructure* fields) {
  GstCaps* caps = nullptr;
  gst_structure_get(fields, "caps", GST_TYPE_CAPS, &caps, nullptr);
  return Caps(caps);
}

}  // namespace

// The source hangs on a token buffer, which copies of the event share and which gdppay can serialize.
Event new_source_event(SourceData source) {
  const Buffer token(gst_buffer_new_memdup("", 1));
  gst_mini_object_set_qdata(GST_MINI_OBJECT_CAST(token.get()), source_key(),
                            new Shared(std::make_shared<const SourceData>(std::move(source))),
                            [](void* own) { delete static_cast<Shared*>(own); });
  return Event(gst_event_new_custom(GST_EVENT_CUSTOM_DOWNSTREAM,
                                    gst_structure_new(kName, "token", GST_TYPE_BUFFER, token.get(), nullptr)));
}

bool is_source_event(GstEvent* event) { return gst_event_has_name(event, kName) != FALSE; }

std::shared_ptr<const SourceData> source_in(GstEvent* event) {
  if (!is_source_event(event)) return nullptr;
  GstBuffer* given = nullptr;
  gst_structure_get(gst_event_get_structure(event), "token", GST_TYPE_BUFFER, &given, nullptr);
  const Buffer token(given);
  const void* const own = token ? gst_mini_object_get_qdata(GST_MINI_OBJECT_CAST(given), source_key()) : nullptr;
  return own != nullptr ? *static_cast<const Shared*>(own) : nullptr;
}

Caps ask_who_wants_source(GstPad* source_pad) {
  const Query query = new_custom_query(kSourceQuery);
  gst_pad_peer_query(source_pad, query.get());
  return caps_in(gst_query_get_structure(query.get()));
}

void want_source(GstQuery* query, const GstCaps* allowed) {
  GstStructure* fields = gst_query_writable_structure(query);
  const Caps own = in_any_memory(allowed);
  const Caps others = caps_in(fields);
  const Caps both(others ? gst_caps_intersect(others.get(), own.get()) : gst_caps_ref(own.get()));
  gst_structure_set(fields, "caps", GST_TYPE_CAPS, both.get(), nullptr);
}

}  // namespace spectral::gst
