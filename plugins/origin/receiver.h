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
  // At a new segment, after which frames are numbered anew.
  void expire() { due_ = {}; }
  // At new caps, as each framing of a signal has its own numbers too.
  void expire_unless_cut_as(const Layout& layout);

  // Of a buffer of so many `frames`. Null if it is to be dropped, as the next ones will have theirs. Throws `complaint`
  // if none can come.
  const Origin* origin_of(GstBuffer* buffer, std::int64_t frames, GstPad* sink_pad, const char* complaint);
  // Whether buffers have been dropped so, and none has had its origin.
  bool has_starved() const { return has_dropped_ && !has_served_; }

 private:
  bool claim(GstBuffer* buffer, std::int64_t frames);

  std::shared_ptr<const Origin> origin_;
  SampleRange due_;  // The frames of that origin that may still come.
  bool is_cut_off_ = false;
  bool has_dropped_ = false;
  bool has_served_ = false;
};

}  // namespace spectral::gst
