#include "timing/drift.h"

#include <algorithm>

#include "timing/frame_times.h"

namespace spectral::gst {
namespace {

// GStreamer's usual limit for jitter. A larger jump breaks the stream at once, so that no frame spans a dropout.
constexpr GstClockTimeDiff kMaxJitter = 40 * GST_MSECOND;

// Errors are judged after so long and so many, or for long buffers after the longest period.
constexpr GstClockTimeDiff kPeriod = 2 * GST_SECOND;
constexpr int kLeastErrors = 16;
constexpr GstClockTimeDiff kLongestPeriod = 10 * GST_SECOND;

}  // namespace

Drift::Drift(int rate, GstClockTimeDiff time)
    : max_jitter_(std::max(kMaxJitter, samples_to_time(2, rate))),
      rounding_(std::max<GstClockTimeDiff>(GST_MSECOND, samples_to_time(1, rate))),
      last_(time),
      errors_{time} {}

bool Drift::follows(GstClockTimeDiff time, GstClockTimeDiff counted) {
  const GstClockTimeDiff error = time - counted - correction_;
  const GstClockTimeDiff allowed = max_jitter_ + max_slew(counted - std::exchange(last_, counted)) / 2;
  if (std::min(std::abs(error), std::abs(error - middle_)) > allowed) return false;
  errors_ = {errors_.since, std::min(errors_.least, error), std::max(errors_.most, error), errors_.count + 1};
  if (counted - errors_.since >= (errors_.count >= kLeastErrors ? kPeriod : kLongestPeriod)) correct(counted);
  return true;
}

void Drift::correct(GstClockTimeDiff now) {
  const Errors errors = std::exchange(errors_, {now});
  const GstClockTimeDiff common = std::clamp<GstClockTimeDiff>(0, errors.least, errors.most);
  const GstClockTimeDiff step = slew(std::clamp(common, -rounding_, rounding_), common, now - errors.since);
  correction_ += step;
  const GstClockTimeDiff spread = (errors.most - errors.least) / 2;
  middle_ = std::clamp(errors.least + spread - step, -spread, spread);
}

}  // namespace spectral::gst
