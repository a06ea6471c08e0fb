#include "timing/lateness.h"

#include <algorithm>

namespace spectral::gst {

void Lateness::observe(GstEvent* qos) {
  GstClockTimeDiff late_by = 0;
  GstClockTime time = 0;
  const std::scoped_lock lock(mutex_);
  gst_event_parse_qos(qos, nullptr, &proportion_, &late_by, &time);
  // A picture that only just made up the delay would be late again once it is computed.
  earliest_ =
      late_by > 0 && GST_CLOCK_TIME_IS_VALID(time) ? time + late_by + std::min<GstClockTime>(late_by, GST_SECOND) : 0;
}

bool Lateness::is_late(GstElement* element, const GstSegment& segment, GstClockTime time, GstClockTime duration) {
  if (segment.format != GST_FORMAT_TIME) return false;
  const GstClockTime running_time = gst_segment_to_running_time(&segment, GST_FORMAT_TIME, time);
  std::unique_lock lock(mutex_);
  if (running_time >= earliest_) {
    ++processed_;
    return false;
  }
  GstMessage* message =
      gst_message_new_qos(GST_OBJECT(element), FALSE, running_time,
                          gst_segment_to_stream_time(&segment, GST_FORMAT_TIME, time), time, duration);
  gst_message_set_qos_values(message, GST_CLOCK_DIFF(running_time, earliest_), proportion_, 1000000);
  gst_message_set_qos_stats(message, GST_FORMAT_BUFFERS, processed_, ++dropped_);
  lock.unlock();
  gst_element_post_message(element, message);
  return true;
}

void Lateness::reset() {
  const std::scoped_lock lock(mutex_);
  earliest_ = processed_ = dropped_ = 0;
}

}  // namespace spectral::gst
