// Writing at a chosen place in the file of a sink downstream.
#pragma once

#include <gst/gst.h>

namespace spectral::gst {

// Whether bytes that have left `source` can be written over. A file that is open for appending only claims so.
bool can_overwrite(GstPad* source);

// Has the next buffer written at `offset`. A filesink first writes out what it holds. False if the peer refuses, as
// that sink does when its disk is full.
bool seek_sink(GstPad* source, guint64 offset);

}  // namespace spectral::gst
