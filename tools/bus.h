// Pipelines, and what goes wrong in them.
#pragma once

#include "common.h"

namespace spectral::tool {

inline void stop_pipeline(GstElement* pipeline) {
  gst_element_set_state(pipeline, GST_STATE_NULL);
  gst_object_unref(pipeline);
}

using RunningPipeline = Owned<GstElement, stop_pipeline>;

struct Complaint {
  GQuark domain;
  int code;
  std::string words;
};

// Of an error or a warning.
inline Complaint complaint_of(GstMessage* message) {
  g_autoptr(GError) error = nullptr;
  g_autofree char* details = nullptr;
  (message->type == GST_MESSAGE_ERROR ? gst_message_parse_error : gst_message_parse_warning)(message, &error, &details);
  // A stock element's words are general, and the last line of its details has the cause.
  const char* const cause = details != nullptr ? std::strrchr(details, '\n') : nullptr;
  return {error->domain, error->code,
          text(error->message, cause != nullptr ? " " : "", cause != nullptr ? cause + 1 : "")};
}

}  // namespace spectral::tool
