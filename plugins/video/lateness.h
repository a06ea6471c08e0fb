#pragma once

#include <gst/gst.h>

#include <mutex>

namespace spectral::gst {

// Quality of service: which pictures are too late, by what the sink has reported. Thread-safe.
class Lateness {
 public:
  void observe(GstEvent* upstream_event);
  // If so, `element` also posts a QoS message.
  bool is_late(GstElement* element, const GstSegment& segment, GstBuffer* buffer);
  void reset();

 private:
  std::mutex mutex_;
  GstClockTime earliest_ = 0;  // In running time.
  double proportion_ = 1;
  guint64 processed_ = 0;
  guint64 dropped_ = 0;
};

}  // namespace spectral::gst
