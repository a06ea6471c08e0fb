// Exceptions become element errors here, and never cross a C callback.
#pragma once

#include <gst/gst.h>

#include <stdexcept>
#include <string>

#include "spectral/require.h"

namespace spectral::gst {

// Caps or buffers that are not what they should be.
struct StreamError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <class... Parts>
void require_stream(bool holds, const Parts&... message) {
  if (!holds) throw StreamError(text(message...));
}

// Posts the exception that is being handled as an error of `element`, which may be null.
void post_current_error(GstElement* element) noexcept;
void post_warning(GstElement* element, const std::string& warning);
// With the domain and code of an error in the settings.
void post_settings_warning(GstElement* element, const std::string& warning);

}  // namespace spectral::gst
