// Tells the drift of a sample clock from the jitter of its timestamps.
#pragma once

#include <gst/gst.h>

#include <limits>

namespace spectral::gst {

// The *error* of a timestamp is what it is later than the sample count and the correction so far make it. Jitter gives
// errors of both signs or near zero, so only what all errors of a few seconds have in common is corrected.
class Drift {
 public:
  // For a stretch that starts with a buffer at `time`.
  Drift(int rate, GstClockTimeDiff time);

  // Takes the timestamp of a buffer that the sample count puts at `counted`. False if it is a jump.
  bool follows(GstClockTimeDiff time, GstClockTimeDiff counted);
  // What the sample count has lost on the timestamps.
  GstClockTimeDiff correction() const { return correction_; }

 private:
  struct Errors {
    GstClockTimeDiff since;
    GstClockTimeDiff least = std::numeric_limits<GstClockTimeDiff>::max();
    GstClockTimeDiff most = std::numeric_limits<GstClockTimeDiff>::min();
    int count = 0;
  };

  void correct(GstClockTimeDiff now);

  GstClockTimeDiff max_jitter_;
  GstClockTimeDiff rounding_;  // Containers keep timestamps no more exactly.
  GstClockTimeDiff last_;      // The last buffer's time, by the sample count.
  Errors errors_;
  GstClockTimeDiff correction_ = 0;
  GstClockTimeDiff middle_ = 0;  // Of the jitter, as an error.
};

}  // namespace spectral::gst
