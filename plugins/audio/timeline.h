// Where a signal's samples lie in time: one origin for each unbroken stretch, whatever the jitter of its timestamps.
#pragma once

#include <gst/audio/audio.h>
#include <spectral/recipe.h>

#include <memory>

namespace spectral::gst {

class Timeline {
 public:
  // Samples without timestamps start at `start`.
  Timeline(int rate, GstClockTimeDiff start);

  struct Verdict {
    SampleRange kept;     // The samples that lie in the segment,
    GstClockTime time;    // the time of the first, if known,
    bool breaks = false;  // and whether that is too far from the end of the stretch.
  };

  // On `count` samples at `time`, which may be invalid.
  Verdict judge(const GstSegment& segment, GstClockTime time, std::int64_t count);
  // Starts a stretch with those samples, unless one has begun.
  void anchor(const Verdict& verdict);
  // Ends the stretch, which had `length` samples.
  void end_after(std::int64_t length);

  // Of the stretch, or of the next one as far as is known.
  GstClockTimeDiff origin() const { return origin_; }
  // Counted between rounded ends, so that many short gaps add up.
  std::int64_t samples_in(GstClockTime time, GstClockTime duration) const;

 private:
  std::int64_t samples_to(GstClockTime time) const;

  int rate_;
  GstClockTimeDiff origin_;
  bool anchored_ = false;
  bool aligning_ = false;
  std::unique_ptr<GstAudioStreamAlign, decltype(&gst_audio_stream_align_free)> align_;
};

// The segment for the frames of a signal in `input`. Throws for reverse playback.
GstSegment output_segment(const GstSegment& input);

}  // namespace spectral::gst
