#include "common/frame_times.h"

#include <algorithm>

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

FrameTimes::FrameTimes(const Layout& layout, GstClockTimeDiff origin, std::int64_t first, std::int64_t count)
    : axis_(layout.x), rate_(layout.dimensions == 1 ? layout.rate : 0), origin_(origin), first_(first), count_(count) {}

FrameTimes::FrameTimes(const Layout& layout, GstBuffer* buffer, const FrameTimes& before)
    : FrameTimes(layout, before.origin_, before.first_ + before.count_, 0) {
  const auto bytes = static_cast<std::int64_t>(gst_buffer_get_size(buffer));
  count_ = bytes / layout.frame_bytes();
  require_stream(bytes % layout.frame_bytes() == 0 && (count_ <= 1 || !is_picture()), "a buffer has ", bytes,
                 " bytes, and its caps ask for ", is_picture() ? "one picture of " : "whole frames of ",
                 layout.frame_bytes(), " bytes: for a raw file, set blocksize=", layout.frame_bytes());
  const bool is_timed = GST_BUFFER_PTS(buffer) < kFar;
  const auto pts = static_cast<GstClockTimeDiff>(GST_BUFFER_PTS(buffer));
  if (is_picture()) {
    if (GST_BUFFER_DURATION(buffer) < kFar) picture_duration_ = GST_BUFFER_DURATION(buffer);
    origin_ = is_timed ? pts : before.time(before.count_);
  } else if (is_timed) {
    // An offset that came without a time counts bytes, as filesrc's does.
    if (GST_BUFFER_OFFSET(buffer) < static_cast<guint64>(kFar / axis_.step))
      first_ = static_cast<std::int64_t>(GST_BUFFER_OFFSET(buffer));
    const GstClockTimeDiff since_origin = samples_to_time(axis_.center(first_), rate_);
    origin_ = pts == 0 && since_origin < 0 ? 0 : pts - since_origin;
  }
}

GstClockTimeDiff FrameTimes::time(std::int64_t index) const {
  if (!is_picture()) return origin_ + samples_to_time(axis_.center(first_ + index), rate_);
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
