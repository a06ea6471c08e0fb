// Properties that follow a GstControlSource.
#pragma once

#include "common/handles.h"
#include "element/settings.h"
#include "stream/embedding.h"
#include "timing/frame_times.h"

namespace spectral::gst {

class ControlledProperties {
 public:
  // A curve for each property of `element` that has an active binding, with a value for each frame. A binding that
  // scales its source to the property's range, which has no ends, is disabled with a warning.
  std::vector<Curve> read(GstElement* element, const Properties& properties, const GstSegment& segment,
                          const FrameTimes& times);

  // The property of curve `index` of the last read().
  std::size_t property_of(std::size_t index) const { return read_.at(index); }
  // Emits "notify" for properties whose last values in `curves` are new, but at most every 10 ms.
  void notify(GstElement* element, const std::vector<Curve>& curves);

 private:
  struct Bound {
    Object<GstControlBinding> checked;  // It is known not to scale.
    double notified = NAN;
  };

  GstControlBinding* active_binding(GstElement* element, const char* name, Bound& bound);

  std::vector<Bound> bound_;  // For each property.
  std::vector<std::size_t> read_;
  gint64 next_notify_ = 0;
};

}  // namespace spectral::gst
