// A layout as caps. These are stored in GDP streams, so a field once written is read for good.
#pragma once

#include <spectral/layout.h>

#include <vector>

#include "common/handles.h"

namespace spectral::gst {

constexpr const char* kFramesCaps = "application/x-spectral-frames";
constexpr const char* kBinsCaps = "application/x-spectral-bins";
constexpr const char* kPeaksCaps = "application/x-spectral-peaks";

// What `input` says of a source picture is passed on.
Caps to_caps(const Layout& layout, const GstCaps* input);

// Throws unless the caps hold a whole and valid layout.
Layout to_layout(const GstCaps* caps);

// One frame or picture as an array. Grids of different sizes make one list of tiles.
std::vector<int> frame_shape(const Layout& layout);

}  // namespace spectral::gst
