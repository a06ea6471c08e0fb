// What a buffer says of its picture besides the pixels, such as its field order, captions and regions of interest.
#pragma once

#include "common/handles.h"

namespace spectral::gst {

// A buffer without memory that has the flags of `picture`, and those of its metas that hold for a copy of its crop.
Buffer description_of(GstBuffer* picture);

void add_description(GstBuffer* picture, GstBuffer* description);

}  // namespace spectral::gst
