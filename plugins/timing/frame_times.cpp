#include "timing/frame_times.h"

#include <algorithm>
#include <cmath>

#include "common/errors.h"

namespace spectral::gst {
namespace {

// Times and sample counts are held under this, which is 73 years, so that no sum of them overflows.
constexpr std::int64_t kFar = std::int64_t{1} << 61;

}  // namespace

GstClockTimeDiff samples_to_time(std::int64_t samples, int rate) {
  const auto time = static_cast<GstClockTimeDiff>(
      std::min<guint64>(gst_util_uint64_scale_int_round(std::abs(samples), GST_SECOND, rate), kFar));
  return samples < 0 ? -time : time;
}

FrameTimes::FrameTimes(const Layout& layout, GstClockTimeDiff origin, std::int64_t first, std::int64_t count,
                       GstClockTimeDiff drift)
    : axis_(layout.x),
      rate_(layout.dimensions == 1 ? layout.rate : 0),
      origin_(origin),
      drift_(drift),
      first_(first),
      count_(count) {}

FrameTimes::FrameTimes(const Layout& layout, GstBuffer* buffer, const FrameTimes& before)
    : FrameTimes(layout, before.origin_ + before.drift_, before.first_ + before.count_, 0) {
  const auto bytes = static_cast<std::int64_t>(gst_buffer_get_size(buffer));
  count_ = bytes / layout.frame_bytes();
  require_stream(bytes % layout.frame_bytes() == 0 && (count_ <= 1 || !is_picture()), "a buffer has ", bytes,
                 " bytes, and its caps ask for ", is_picture() ? "one picture of " : "whole frames of ",
                 layout.frame_bytes(), " bytes: for a raw file, set blocksize=", layout.frame_bytes());
  const bool is_timed = GST_BUFFER_PTS(buffer) < kFar;
  const auto pts = static_cast<GstClockTimeDiff>(GST_BUFFER_PTS(buffer));
  // An offset that came without a time counts bytes, as filesrc's does.
  if (is_timed && GST_BUFFER_OFFSET(buffer) < static_cast<guint64>(kFar / axis_.step))
    first_ = static_cast<std::int64_t>(GST_BUFFER_OFFSET(buffer));
  if (is_picture()) {
    if (GST_BUFFER_DURATION(buffer) < kFar) picture_duration_ = GST_BUFFER_DURATION(buffer);
    origin_ = is_timed ? pts : before.time(before.count_);
  } else if (is_timed) {
    const GstClockTimeDiff since_origin = samples_to_time(axis_.center(first_), rate_);
    origin_ = pts == 0 && since_origin < 0 ? 0 : pts - since_origin;
    // Any other duration than that of the frames, give or take drift, is not theirs: an average has such a one.
    const GstClockTimeDiff nominal = time(count_) - pts;
    const GstClockTimeDiff excess =
        GST_BUFFER_DURATION(buffer) < kFar ? static_cast<GstClockTimeDiff>(GST_BUFFER_DURATION(buffer)) - nominal : 0;
    if (std::abs(excess) > 1 && std::abs(excess) <= max_slew(nominal) + 2 && count_ > 0) drift_ = excess;
  }
}

GstClockTimeDiff FrameTimes::time(std::int64_t index) const {
  if (!is_picture()) {
    const auto drifted = drift_ == 0 ? 0 : std::llround(static_cast<double>(drift_) * index / count_);
    return origin_ + drifted + samples_to_time(axis_.center(first_ + index), rate_);
  }
  return origin_ +
         (GST_CLOCK_TIME_IS_VALID(picture_duration_) ? index * static_cast<GstClockTimeDiff>(picture_duration_) : 0);
}

void FrameTimes::stamp(GstBuffer* buffer, std::int64_t index, std::int64_t count) const {
  const GstClockTimeDiff start = std::max<GstClockTimeDiff>(time(index), 0);
  GST_BUFFER_PTS(buffer) = start;
  GST_BUFFER_DURATION(buffer) = is_picture() ? picture_duration_ : std::max(time(index + count), start) - start;
  GST_BUFFER_OFFSET(buffer) = first_ + index;
  GST_BUFFER_OFFSET_END(buffer) = first_ + index + count;
}

}  // namespace spectral::gst
