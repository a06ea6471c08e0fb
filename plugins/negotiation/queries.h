// Custom queries, by which the elements of a chain learn of each other.
#pragma once

#include "common/handles.h"

namespace spectral::gst {

inline Query new_custom_query(const char* name) {
  return Query(gst_query_new_custom(GST_QUERY_CUSTOM, gst_structure_new_empty(name)));
}

inline bool is_custom_query(GstQuery* query, const char* name) {
  const GstStructure* fields = GST_QUERY_TYPE(query) == GST_QUERY_CUSTOM ? gst_query_get_structure(query) : nullptr;
  return fields != nullptr && gst_structure_has_name(fields, name) != FALSE;
}

// Whether any element beyond `pad` answers the query `name`.
inline bool any_peer_answers(GstPad* pad, const char* name) {
  return gst_pad_peer_query(pad, new_custom_query(name).get()) != FALSE;
}

// A picture can leave in other memory than it came in.
inline Caps in_any_memory(const GstCaps* caps) {
  Caps any(gst_caps_copy(caps));
  gst_caps_set_features_simple(any.get(), gst_caps_features_new_any());
  return any;
}

// Cuts the result of a CAPS query down to `allowed`, unless that is null.
inline void restrict_caps(GstQuery* query, const Caps& allowed) {
  if (!allowed) return;
  GstCaps* possible = nullptr;
  gst_query_parse_caps_result(query, &possible);
  gst_query_set_caps_result(query,
                            Caps(gst_caps_intersect_full(possible, allowed.get(), GST_CAPS_INTERSECT_FIRST)).get());
}

}  // namespace spectral::gst
