// The receiving end of source events.
#pragma once

#include "source/source_event.h"

namespace spectral::gst {

// An element that is linked to a playing chain first gets buffers whose source has passed, or was never sent.
class SourceReceiver {
 public:
  // Returns the source in a source event, if it has survived the way.
  const SourceData* receive(GstEvent* event);
  const SourceData* last() const { return source_.get(); }
  // At a new segment, after which frames are numbered anew.
  void expire() { due_ = {}; }
  // At new caps, as each framing of a signal has its own numbers too.
  void expire_unless_cut_as(const Layout& layout);

  // Of a buffer of so many `frames`. Null if it is to be dropped, as the next ones will have theirs. Throws `complaint`
  // if none can come.
  const SourceData* source_of(GstBuffer* buffer, std::int64_t frames, GstPad* sink_pad, const char* complaint);
  // Whether buffers have been dropped so, and none has had its source.
  bool has_starved() const { return has_dropped_ && !has_served_; }

 private:
  bool claim(GstBuffer* buffer, std::int64_t frames);

  std::shared_ptr<const SourceData> source_;
  SampleRange due_;  // The frames of that source that may still come.
  bool is_cut_off_ = false;
  bool has_dropped_ = false;
  bool has_served_ = false;
};

}  // namespace spectral::gst
