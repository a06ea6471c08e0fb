#include "audio/cutter.h"

#include <algorithm>

#include "audio/signal_material.h"

namespace spectral::gst {
namespace {

// Bounds what is uploaded for one buffer, when frames are far apart or take few of the channels.
constexpr std::int64_t kMaxInputBytes = 32 << 20;

}  // namespace

std::optional<Work> Cutter::next(const std::shared_ptr<const Run>& run, bool ended) {
  const std::int64_t count =
      std::min({frame_count(*frames_, length(), ended) - next_frame_, frames_per_buffer(run->layout),
                1 + kMaxInputBytes / (stride_ * run->layout.x.step)});
  if (count <= 0) return std::nullopt;
  const std::int64_t first = std::exchange(next_frame_, next_frame_ + count);
  const SampleRange read = samples_read(*frames_, first, count, length());
  return Work{run,
              std::make_shared<SignalMaterial>(frames_, history_.share(read.begin * stride_, read.end * stride_),
                                               stride_, length()),
              first, count};
}

void Cutter::trim() {
  // If the signal ended here, frames past its end would mirror samples from before their start.
  constexpr std::int64_t kAllToCome = 1 << 30;
  history_.trim(samples_read(*frames_, next_frame_, kAllToCome, length()).begin * stride_);
}

Cutter Cutter::rest(Frames frames) const {
  Cutter rest(std::move(frames), stride_);
  rest.history_.append(history_.share(0, history_.size()), length() * stride_, history_.size());
  return rest;
}

void Cutter::resume(std::int64_t frame, std::int64_t byte) {
  next_frame_ = frame;
  history_.clear(byte);
}

void Cutter::clear() {
  history_.clear();
  next_frame_ = 0;
}

}  // namespace spectral::gst
