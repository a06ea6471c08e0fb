#include "common/appraisal.h"

#include <algorithm>
#include <atomic>
#include <optional>

namespace spectral::gst {
namespace {

// A GPU's costs, in seconds. Its kernels are so much faster than its transfers that they count as a share of the CPU's.
constexpr double kRoundTrip = 25e-6;
constexpr double kEachByteUp = 1 / 8e9;
constexpr double kEachByteDown = 1 / 20e9;
constexpr double kKernelShare = 0.01;
constexpr double kColdStart = 1;
constexpr double kWarmStart = 0.1;

// Work that would save less than this share of the time is light, however long it lasts.
constexpr double kLeastLoad = 0.1;
constexpr double kLoadPeriod = 2;
// The first pieces run on cold caches, and prove nothing.
constexpr double kFirstCheck = 0.01;

std::atomic<bool> cuda_started = false;

// What is left of the stream, over what has passed.
std::optional<double> times_left(GstElement* element) {
  for (const GstFormat format : {GST_FORMAT_TIME, GST_FORMAT_BYTES}) {
    gint64 position = 0;
    gint64 duration = 0;
    if (element != nullptr && gst_element_query_duration(element, format, &duration) != FALSE && duration > 0 &&
        gst_element_query_position(element, format, &position) != FALSE && position > 0) {
      return static_cast<double>(duration - position) / static_cast<double>(position);
    }
  }
  return std::nullopt;
}

}  // namespace

void Appraisal::note_cuda_started() { cuda_started = true; }

bool Appraisal::add(const Piece& piece, GstElement* element) {
  const double now = static_cast<double>(g_get_monotonic_time()) / G_TIME_SPAN_SECOND;
  const bool is_light = saved_ < kLeastLoad * (now - since_);
  if (is_light && now - since_ > kLoadPeriod) {
    since_ = now - piece.seconds;
    saved_ = 0;
    next_check_ = kFirstCheck;
  }
  saved_ += piece.seconds * (1 - kKernelShare) - (piece.can_batch ? 0 : kRoundTrip) -
            kEachByteUp * static_cast<double>(piece.uploaded) - kEachByteDown * static_cast<double>(piece.returned);
  if (is_light || saved_ < next_check_) return false;
  next_check_ = 1.5 * saved_;
  const double start = cuda_started ? kWarmStart : kColdStart;
  // A stream of unknown length is expected to go on for some time yet.
  return saved_ * std::max(times_left(element).value_or(10), 0.5) > start;
}

}  // namespace spectral::gst
