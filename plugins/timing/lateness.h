#pragma once

#include <gst/gst.h>

#include <mutex>

namespace spectral::gst {

// Answered by an element whose results take several pictures each. Nothing before it then drops one.
constexpr const char* kEveryPictureQuery = "GstSpectralNeedsEveryPicture";
// Answered by a cudatile2d with qos=true, for an element that drops late results in its place.
constexpr const char* kMayDropQuery = "GstSpectralMayDrop";

// Quality of service: which pictures are too late, by what the sink has reported. Thread-safe.
class Lateness {
 public:
  void observe(GstEvent* qos);
  // Of the picture at `time`. If so, `element` also posts a QoS message.
  bool is_late(GstElement* element, const GstSegment& segment, GstClockTime time, GstClockTime duration);
  void reset();

 private:
  std::mutex mutex_;
  GstClockTime earliest_ = 0;  // In running time.
  double proportion_ = 1;
  guint64 processed_ = 0;
  guint64 dropped_ = 0;
};

}  // namespace spectral::gst
