// How the elements of a chain agree on where to compute.
#pragma once

#include <gst/gst.h>
#include <spectral/stream.h>

namespace spectral::gst {

// Of the GstContext that holds the application's CUcontext.
constexpr const char* kContextType = "gst.spectral.context";

// `demand`, with what it leaves open taken from the nearest elements upstream, then from those downstream, and then
// from GST_SPECTRAL_BACKEND.
Placement ask_for_placement(const Placement& demand, GstPad* sink_pad, GstPad* source_pad);

bool is_placement_query(GstQuery* query);
// Adds to such a query. It is then passed on and fails, so that a tee asks every branch.
void add_placement(GstQuery* query, const Placement& demand);

}  // namespace spectral::gst
