// Before a playing element takes on settings that change its output, it proposes that output to the elements after it.
#pragma once

#include <spectral/recipe.h>

#include <optional>
#include <string>

#include "common/handles.h"

namespace spectral::gst {

struct Format {
  std::shared_ptr<GstCaps> caps;
  std::optional<Frames> framing;  // Set if the signal is to be cut anew, as caps do not hold all of that.
};

struct Proposal {
  Format format;
  std::string objection;  // The first, or empty.
};

// Why the elements after `source_pad` cannot take `format`, or nothing. It waits for the queues on the way, and a
// flush cuts it short.
std::string propose_downstream(GstPad* source_pad, Format format);

// Null for any other query. One that has a proposal must fail, so that a tee asks every branch.
Proposal* proposal_in(GstQuery* query);

}  // namespace spectral::gst
