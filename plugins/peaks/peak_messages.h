#pragma once

#include <vector>

#include "common/message_budget.h"
#include "steps/peaks/table.h"
#include "timing/frame_times.h"

namespace spectral::gst {

// Posts `spectral-peaks` for each interval, with the strongest frame of each row. Intervals lie on a grid that starts
// with the first frame's signal or picture; one in which no frame lies has no message.
class PeakMessages {
 public:
  PeakMessages(GstElement* element, MessageBudget& budget, const GstSegment& segment, Layout layout,
               GstClockTime interval);

  GstClockTime interval() const { return interval_; }
  const Layout& layout() const { return layout_; }

  // So many frames of `times`, of which the first is number `number` of the stream.
  void add(const float* slots, const FrameTimes& times, std::int64_t first, std::int64_t count, std::int64_t number);
  // Posts the interval that has begun, if any.
  void finish();

 private:
  struct Label {
    std::int64_t number;
    GstClockTimeDiff time;
  };

  void start_interval(GstClockTimeDiff time, GstClockTimeDiff next, bool is_picture);
  void post(GstClockTimeDiff end);

  GstElement* element_;
  MessageBudget& budget_;
  const GstSegment& segment_;
  Layout layout_;
  std::vector<Column> columns_;
  GstClockTime interval_;
  bool anchored_ = false;
  GstClockTimeDiff anchor_ = 0;
  bool open_ = false;
  GstClockTimeDiff start_ = 0;    // Of the open interval,
  GstClockTimeDiff end_ = 0;      // its end,
  GstClockTimeDiff reached_ = 0;  // and how far frames have filled it.
  std::vector<float> best_;
  std::vector<Label> labels_;
  std::vector<GQuark> names_;  // Of the message, and of its fields.
};

}  // namespace spectral::gst
