// The GST_DEBUG categories, whose names all start with "spectral-".
#pragma once

#include <gst/gst.h>

#include "spectral/require.h"

namespace spectral::gst {

// The first four are those of LogTopic.
enum class Category { fusion, plan, backend, breaks, negotiation };

// Sends the library's log to the categories.
void start_logging();

GstDebugCategory* debug_category(Category category);

// At level 4, INFO.
template <class... Parts>
void log(Category category, GstElement* element, const Parts&... message) {
  GstDebugCategory* const own = debug_category(category);
  if (gst_debug_category_get_threshold(own) < GST_LEVEL_INFO) return;
  gst_debug_log_literal(own, GST_LEVEL_INFO, "cudaspectral", "", 0, G_OBJECT(element), text(message...).c_str());
}

}  // namespace spectral::gst
