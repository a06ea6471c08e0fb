#include "timing/segments.h"

#include <algorithm>

namespace spectral::gst {

GstSegment in_time(const GstSegment& segment) {
  GstSegment timed = segment;
  if (segment.format != GST_FORMAT_TIME) gst_segment_init(&timed, GST_FORMAT_TIME);
  return timed;
}

Event segment_event(const GstSegment& segment, guint32 seqnum) {
  Event event(gst_event_new_segment(&segment));
  gst_event_set_seqnum(event.get(), seqnum);
  return event;
}

GstClockTime stream_time(const GstSegment& segment, GstClockTime time) {
  return segment.format == GST_FORMAT_TIME ? gst_segment_to_stream_time(&segment, GST_FORMAT_TIME, time) : time;
}

GstClockTime running_time(const GstSegment& segment, GstClockTime time) {
  return segment.format == GST_FORMAT_TIME ? gst_segment_to_running_time(&segment, GST_FORMAT_TIME, time) : time;
}

double stream_seconds(const GstSegment& segment, GstClockTimeDiff time) {
  if (segment.format != GST_FORMAT_TIME) return static_cast<double>(time) / GST_SECOND;
  guint64 distance = 0;
  const int sign =
      gst_segment_to_stream_time_full(&segment, GST_FORMAT_TIME, std::max<GstClockTimeDiff>(time, 0), &distance);
  return (sign * static_cast<double>(distance) + static_cast<double>(std::min<GstClockTimeDiff>(time, 0))) / GST_SECOND;
}

}  // namespace spectral::gst
