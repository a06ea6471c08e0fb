#pragma once

#include <spectral/batch.h>

#include <utility>

#include "timing/frame_times.h"

namespace spectral::gst {

// The times of a signal that leaves an element. They follow its source's drift, with no gap from buffer to buffer.
class SampleTimes {
 public:
  // `buffer` holds `samples`, of a stretch whose first lies at `origin` as far as is known by now.
  void stamp(GstBuffer* buffer, const Batch& samples, GstClockTimeDiff origin) {
    if (samples.follows_gap) {
      GST_BUFFER_FLAG_SET(buffer, GST_BUFFER_FLAG_DISCONT);
      origin_ = origin;
    }
    const std::int64_t end = samples.first_frame + samples.frames;
    const GstClockTimeDiff start = samples_to_time(samples.first_frame, samples.layout->rate);
    const GstClockTimeDiff nominal = samples_to_time(end, samples.layout->rate) - start;
    const GstClockTimeDiff drift = slew(origin_, origin, nominal);
    GST_BUFFER_PTS(buffer) = std::exchange(origin_, origin_ + drift) + start;
    GST_BUFFER_DURATION(buffer) = nominal + drift;
    GST_BUFFER_OFFSET(buffer) = samples.first_frame;
    GST_BUFFER_OFFSET_END(buffer) = end;
  }

 private:
  GstClockTimeDiff origin_ = 0;  // As the output has it so far.
};

}  // namespace spectral::gst
