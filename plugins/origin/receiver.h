// The receiving end of the origin's events.
#pragma once

#include "origin/origin.h"

namespace spectral::gst {

// An element that is linked to a playing chain first gets buffers whose origin has passed, or was never sent.
class OriginReceiver {
 public:
  // Returns the origin in an origin event, if it has survived the way.
  const Origin* receive(GstEvent* event);
  const Origin* last() const { return origin_.get(); }

  // Null if the buffer is to be dropped, as the next ones will have theirs. Throws `complaint` if none can come.
  const Origin* origin_of(GstBuffer* buffer, GstPad* sink_pad, const char* complaint);
  // Whether buffers have been dropped so, and no origin has ever come.
  bool has_starved() const { return has_dropped_ && !origin_; }

 private:
  std::shared_ptr<const Origin> origin_;
  bool is_cut_off_ = false;
  bool has_dropped_ = false;
};

}  // namespace spectral::gst
