// Our elements give and report times, also where their input comes in bytes.
#pragma once

#include "common/handles.h"

namespace spectral::gst {

// `segment` if it is in time, and else one of all time.
GstSegment in_time(const GstSegment& segment);

Event segment_event(const GstSegment& segment, guint32 seqnum);

// Invalid for a time outside the segment.
GstClockTime stream_time(const GstSegment& segment, GstClockTime time);
GstClockTime running_time(const GstSegment& segment, GstClockTime time);

// Also for a time outside it.
double stream_seconds(const GstSegment& segment, GstClockTimeDiff time);

}  // namespace spectral::gst
