// Properties that follow a GstControlSource.
#pragma once

#include <gst/gst.h>

namespace spectral::gst {

// Whether any property of `element` is controlled. A binding that scales its source to the property's range, which has
// no ends, is disabled with a warning first.
bool has_usable_control_bindings(GstElement* element);

}  // namespace spectral::gst
