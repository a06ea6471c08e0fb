// What the elements that find peaks do about messages.
#pragma once

#include <optional>

#include "element/element.h"
#include "peaks/peak_messages.h"

namespace spectral::gst {

struct PosterSettings {
  bool post_messages = true;
  GstClockTime interval = 100 * GST_MSECOND;
};

OwnSettings poster_settings();

class PeakPoster {
 public:
  // The element's segment outlives this. `peaks` holds frames of `times`, from `index` on.
  void add(GstElement* element, const GstSegment& segment, const PosterSettings& settings, const Layout& layout,
           GstBuffer* peaks, const FrameTimes& times, std::int64_t index);
  // Posts the interval that has begun, if any.
  void finish();
  void reset(Reset reason);

 private:
  MessageBudget budget_;
  std::optional<PeakMessages> messages_;
  std::int64_t frames_ = 0;
};

}  // namespace spectral::gst
