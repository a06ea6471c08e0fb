// Where a signal's samples lie in time: each unbroken stretch has one origin, which ignores the jitter of its
// timestamps and follows their drift.
#pragma once

#include <spectral/recipe.h>

#include <optional>

#include "timing/drift.h"
#include "timing/frame_times.h"

namespace spectral::gst {

class Timeline {
 public:
  // Samples without timestamps start at `start`.
  Timeline(int rate, GstClockTimeDiff start) : rate_(rate), start_(start) {}

  struct Verdict {
    SampleRange kept;     // The samples that lie in the segment,
    GstClockTime time;    // the time of the first, if known,
    bool breaks = false;  // and whether that is too far from the end of the stretch.
  };

  // On `count` samples at `time`, which may be invalid, after the `length` that the stretch has.
  Verdict judge(const GstSegment& segment, GstClockTime time, std::int64_t count, std::int64_t length);
  // Starts a stretch with those samples, unless one has begun.
  void anchor(const Verdict& verdict);
  // Ends the stretch, which had `length` samples.
  void end_after(std::int64_t length);

  // Of the stretch as its latest timestamps have it, or of the next one as far as is known.
  GstClockTimeDiff origin() const { return start_ + correction(); }
  // The times of the next `count` frames, which were cut from sample `base` on. They start where the last ones ended.
  FrameTimes next_frames(const Layout& layout, std::int64_t base, std::int64_t first, std::int64_t count);
  // Counted between rounded ends, so that many short gaps add up.
  std::int64_t samples_in(GstClockTime time, GstClockTime duration) const;

 private:
  // What the timestamps are compared with. It differs from the start if the stretch began without them.
  struct Reference {
    GstClockTimeDiff origin;
    Drift drift;
  };

  std::int64_t samples_to(GstClockTime time) const;
  GstClockTimeDiff correction() const { return reference_ ? reference_->drift.correction() : 0; }

  int rate_;
  GstClockTimeDiff start_;
  bool anchored_ = false;
  std::optional<Reference> reference_;
  GstClockTimeDiff shown_ = 0;  // So much of the correction is in the frames' times.
};

// The segment for the frames of a signal in `input`. Throws for reverse playback.
GstSegment output_segment(const GstSegment& input);

}  // namespace spectral::gst
