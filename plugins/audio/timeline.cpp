#include "audio/timeline.h"

#include <algorithm>

#include "common/errors.h"
#include "common/frame_times.h"
#include "common/segments.h"

namespace spectral::gst {
namespace {

// GStreamer's usual limit for jitter. A larger jump breaks the stream at once, so that no frame spans a dropout.
constexpr GstClockTime kMaxJitter = 40 * GST_MSECOND;

}  // namespace

Timeline::Timeline(int rate, GstClockTimeDiff start)
    : rate_(rate),
      origin_(start),
      align_(gst_audio_stream_align_new(rate, std::max<GstClockTime>(kMaxJitter, samples_to_time(2, rate)), 0),
             gst_audio_stream_align_free) {}

std::int64_t Timeline::samples_to(GstClockTime time) const {
  return static_cast<std::int64_t>(
      std::min<guint64>(gst_util_uint64_scale_int_round(time, rate_, GST_SECOND), G_MAXINT64 >> 14));
}

std::int64_t Timeline::samples_in(GstClockTime time, GstClockTime duration) const {
  if (time > G_MAXINT64 || duration > G_MAXINT64) return samples_to(duration);
  return samples_to(time + duration) - samples_to(time);
}

Timeline::Verdict Timeline::judge(const GstSegment& segment, GstClockTime time, std::int64_t count) {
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
    origin_ = std::max(origin_, static_cast<GstClockTimeDiff>(segment.start));
  }
  const auto kept = static_cast<guint>(std::min<std::int64_t>(verdict.kept.end - verdict.kept.begin, G_MAXUINT));
  if (kept == 0) return {verdict.kept, GST_CLOCK_TIME_NONE};
  if (timed || aligning_) {
    const GstClockTime expected =
        gst_audio_stream_align_get_timestamp_at_discont(align_.get()) +
        samples_to_time(static_cast<std::int64_t>(gst_audio_stream_align_get_samples_since_discont(align_.get())),
                        rate_);
    const bool jumps =
        gst_audio_stream_align_process(align_.get(), static_cast<gboolean>(!aligning_), timed ? verdict.time : expected,
                                       kept, nullptr, nullptr, nullptr) != FALSE;
    verdict.breaks = jumps && aligning_;
    aligning_ = true;
  }
  return verdict;
}

void Timeline::anchor(const Verdict& verdict) {
  if (anchored_) return;
  aligning_ = GST_CLOCK_TIME_IS_VALID(verdict.time);
  if (aligning_) origin_ = static_cast<GstClockTimeDiff>(verdict.time);
  anchored_ = verdict.kept.begin < verdict.kept.end;
}

void Timeline::end_after(std::int64_t length) {
  origin_ += samples_to_time(length, rate_);
  anchored_ = aligning_ = false;
}

GstSegment output_segment(const GstSegment& input) {
  require_stream(input.rate > 0, "cudaframer cannot play backwards: seek with a positive rate");
  GstSegment output = in_time(input);
  // The last frames are centred on or after the last sample, and a sink would drop them. The input is clipped instead.
  output.stop = output.duration = GST_CLOCK_TIME_NONE;
  return output;
}

}  // namespace spectral::gst
