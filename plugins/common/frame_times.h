// The times of frames. A signal's come from an origin and a 64-bit sample count, so they never drift.
#pragma once

#include <gst/gst.h>
#include <spectral/layout.h>

#include <cstdint>

namespace spectral::gst {

// The frames of one buffer. Its offset is the number of its first frame since the origin.
class FrameTimes {
 public:
  FrameTimes() = default;
  // Frames of a signal whose first sample is at `origin`.
  FrameTimes(const Layout& layout, GstClockTimeDiff origin, std::int64_t first, std::int64_t count);
  // The frames in `buffer`, which came after those of `before`. Throws unless it holds whole frames, or one picture.
  FrameTimes(const Layout& layout, GstBuffer* buffer, const FrameTimes& before);

  std::int64_t count() const { return count_; }
  bool is_picture() const { return rate_ == 0; }
  // Of the signal's first sample, or of the picture.
  GstClockTimeDiff origin() const { return origin_; }
  // Of a frame of this buffer, or of one that follows it. The first frame of a signal may lie just before 0.
  GstClockTimeDiff time(std::int64_t index) const;

  // Gives `buffer` the timestamps and offsets of `count` frames from `index` on.
  void stamp(GstBuffer* buffer, std::int64_t index, std::int64_t count) const;

 private:
  Axis axis_;
  int rate_ = 0;
  GstClockTimeDiff origin_ = 0;
  GstClockTime picture_duration_ = GST_CLOCK_TIME_NONE;
  std::int64_t first_ = 0;
  std::int64_t count_ = 0;
};

// To the nearest nanosecond.
GstClockTimeDiff samples_to_time(std::int64_t samples, int rate);

}  // namespace spectral::gst
