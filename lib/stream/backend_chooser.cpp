#include "stream/backend_chooser.h"

#include <algorithm>
#include <atomic>
#include <chrono>

namespace spectral {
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
// The first tasks run on cold caches, and prove nothing.
constexpr double kFirstCheck = 0.01;

std::atomic<bool> cuda_started = false;

}  // namespace

void BackendChooser::note_cuda_started() { cuda_started = true; }

bool BackendChooser::add(const Cost& cost, Observer& observer) {
  const double now = std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
  const bool is_light = saved_ < kLeastLoad * (now - since_);
  if (is_light && now - since_ > kLoadPeriod) {
    since_ = now - cost.seconds;
    saved_ = 0;
    next_check_ = kFirstCheck;
  }
  saved_ += cost.seconds * (1 - kKernelShare) - (cost.can_batch ? 0 : kRoundTrip) -
            kEachByteUp * static_cast<double>(cost.uploaded) - kEachByteDown * static_cast<double>(cost.returned);
  if (is_light || saved_ < next_check_) return false;
  next_check_ = 1.5 * saved_;
  const double start = cuda_started ? kWarmStart : kColdStart;
  // A stream of unknown length is expected to go on for some time yet.
  return saved_ * std::max(observer.times_left().value_or(10), 0.5) > start;
}

}  // namespace spectral
