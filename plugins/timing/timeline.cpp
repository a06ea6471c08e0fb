#include "timing/timeline.h"

#include <algorithm>

#include "common/errors.h"
#include "timing/segments.h"

namespace spectral::gst {

std::int64_t Timeline::samples_to(GstClockTime time) const {
  return static_cast<std::int64_t>(
      std::min<guint64>(gst_util_uint64_scale_int_round(time, rate_, GST_SECOND), G_MAXINT64 >> 14));
}

std::int64_t Timeline::samples_in(GstClockTime time, GstClockTime duration) const {
  if (time > G_MAXINT64 || duration > G_MAXINT64) return samples_to(duration);
  return samples_to(time + duration) - samples_to(time);
}

Timeline::Verdict Timeline::judge(const GstSegment& segment, GstClockTime time, std::int64_t count,
                                  std::int64_t length) {
  Verdict verdict{{0, count}, GST_CLOCK_TIME_NONE};
  // Sources of bytes, such as filesrc, stamp their first buffer 0 wherever it starts.
  const bool timed = segment.format == GST_FORMAT_TIME && time <= G_MAXINT64 / 4;
  if (timed) {
    if (time < segment.start) verdict.kept.begin = std::min(count, samples_to(segment.start - time));
    if (GST_CLOCK_TIME_IS_VALID(segment.stop)) {
      verdict.kept.end =
          std::clamp(time < segment.stop ? samples_to(segment.stop - time) : 0, verdict.kept.begin, count);
    }
    verdict.time = std::max(time + samples_to_time(verdict.kept.begin, rate_), segment.start);
  } else if (!anchored_ && segment.format == GST_FORMAT_TIME) {
    start_ = std::max(start_, static_cast<GstClockTimeDiff>(segment.start));
  }
  if (verdict.kept.begin == verdict.kept.end) return {verdict.kept, GST_CLOCK_TIME_NONE};
  if (!timed || !anchored_) return verdict;
  const auto given = static_cast<GstClockTimeDiff>(verdict.time);
  const GstClockTimeDiff elapsed = samples_to_time(length, rate_);
  if (!reference_) reference_ = {given - elapsed, {rate_, given}};
  verdict.breaks = !reference_->drift.follows(given, reference_->origin + elapsed);
  return verdict;
}

void Timeline::anchor(const Verdict& verdict) {
  if (anchored_) return;
  if (GST_CLOCK_TIME_IS_VALID(verdict.time)) {
    start_ = static_cast<GstClockTimeDiff>(verdict.time);
    reference_ = {start_, {rate_, start_}};
  }
  anchored_ = verdict.kept.begin < verdict.kept.end;
}

void Timeline::end_after(std::int64_t length) { *this = Timeline(rate_, origin() + samples_to_time(length, rate_)); }

FrameTimes Timeline::next_frames(const Layout& layout, std::int64_t base, std::int64_t first, std::int64_t count) {
  const GstClockTimeDiff origin = start_ + shown_ + samples_to_time(base, rate_);
  const GstClockTimeDiff drift = slew(shown_, correction(), samples_to_time(count * layout.x.step, rate_));
  shown_ += drift;
  return {layout, origin, first, count, drift};
}

GstSegment output_segment(const GstSegment& input) {
  require_stream(input.rate > 0, "a signal cannot play backwards: seek with a positive rate");
  GstSegment output = in_time(input);
  // The last frames are centred on or after the last sample, and a sink would drop them. The input is clipped instead.
  output.stop = output.duration = GST_CLOCK_TIME_NONE;
  return output;
}

}  // namespace spectral::gst
