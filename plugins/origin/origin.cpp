#include "origin/origin.h"

namespace spectral::gst {
namespace {

constexpr const char* kName = "GstSpectralOrigin";
using Shared = std::shared_ptr<const Origin>;

GType origin_type() {
  static const GType type = g_boxed_type_register_static(
      kName, [](void* own) -> void* { return new Shared(*static_cast<Shared*>(own)); },
      [](void* own) { delete static_cast<Shared*>(own); });
  return type;
}

Caps caps_in(const GstStructure* fields) {
  GstCaps* caps = nullptr;
  gst_structure_get(fields, "caps", GST_TYPE_CAPS, &caps, nullptr);
  return Caps(caps);
}

}  // namespace

Event origin_event(Origin origin) {
  const Shared shared = std::make_shared<const Origin>(std::move(origin));
  return Event(gst_event_new_custom(GST_EVENT_CUSTOM_DOWNSTREAM,
                                    gst_structure_new(kName, "origin", origin_type(), &shared, nullptr)));
}

std::shared_ptr<const Origin> origin_in(GstEvent* event) {
  const GValue* value = gst_event_has_name(event, kName) != FALSE
                            ? gst_structure_get_value(gst_event_get_structure(event), "origin")
                            : nullptr;
  return value != nullptr && G_VALUE_HOLDS(value, origin_type()) ? *static_cast<const Shared*>(g_value_get_boxed(value))
                                                                 : nullptr;
}

Caps ask_who_wants_origin(GstPad* source_pad) {
  const Query query(gst_query_new_custom(GST_QUERY_CUSTOM, gst_structure_new_empty(kName)));
  gst_pad_peer_query(source_pad, query.get());
  return caps_in(gst_query_get_structure(query.get()));
}

bool is_origin_query(GstQuery* query) {
  const GstStructure* fields = GST_QUERY_TYPE(query) == GST_QUERY_CUSTOM ? gst_query_get_structure(query) : nullptr;
  return fields != nullptr && gst_structure_has_name(fields, kName) != FALSE;
}

void want_origin(GstQuery* query, const GstCaps* allowed) {
  GstStructure* fields = gst_query_writable_structure(query);
  const Caps own(gst_caps_copy(allowed));
  // A picture can leave in other memory than it came in.
  gst_caps_set_features_simple(own.get(), gst_caps_features_new_any());
  const Caps others = caps_in(fields);
  const Caps both(others ? gst_caps_intersect(others.get(), own.get()) : gst_caps_ref(own.get()));
  gst_structure_set(fields, "caps", GST_TYPE_CAPS, both.get(), nullptr);
}

}  // namespace spectral::gst
