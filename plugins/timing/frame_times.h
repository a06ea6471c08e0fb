// The times of frames. A signal's come from an origin and a 64-bit sample count, so rounding never adds up.
#pragma once

#include <gst/gst.h>
#include <spectral/layout.h>

#include <algorithm>
#include <cstdint>

namespace spectral::gst {

// The frames of one buffer. Its offset is the number of its first frame since the origin.
class FrameTimes {
 public:
  FrameTimes() = default;
  // Frames of a signal whose first sample is at `origin`. Over their course, the origin moves evenly by `drift`.
  FrameTimes(const Layout& layout, GstClockTimeDiff origin, std::int64_t first, std::int64_t count,
             GstClockTimeDiff drift = 0);
  // The frames in `buffer`, which came after those of `before`. Throws unless it holds whole frames, or one picture.
  FrameTimes(const Layout& layout, GstBuffer* buffer, const FrameTimes& before);

  std::int64_t count() const { return count_; }
  // The number of the first.
  std::int64_t first() const { return first_; }
  bool is_picture() const { return rate_ == 0; }
  GstClockTime picture_duration() const { return picture_duration_; }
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
  GstClockTimeDiff drift_ = 0;
  GstClockTime picture_duration_ = GST_CLOCK_TIME_NONE;
  std::int64_t first_ = 0;
  std::int64_t count_ = 0;
};

// The most that a signal's times gain or lose on its sample count in `span`: twice the drift that is to be followed.
constexpr GstClockTimeDiff max_slew(GstClockTimeDiff span) { return span / 1000; }

// What times at `from` gain in `span` on their way to `to`.
constexpr GstClockTimeDiff slew(GstClockTimeDiff from, GstClockTimeDiff to, GstClockTimeDiff span) {
  return std::clamp(to - from, -max_slew(span), max_slew(span));
}

// To the nearest nanosecond.
GstClockTimeDiff samples_to_time(std::int64_t samples, int rate);

}  // namespace spectral::gst
