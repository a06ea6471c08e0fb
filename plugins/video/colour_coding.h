#pragma once

#include <gst/video/video.h>

#include "drawing/strokes.h"

namespace spectral::gst {

// By the range, matrix and chroma site that `info` names. Primaries and transfer function stay as they are.
ColourCoding colour_coding(const GstVideoInfo& info);

}  // namespace spectral::gst
