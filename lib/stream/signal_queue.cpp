#include "stream/signal_queue.h"

#include <algorithm>

namespace spectral {
namespace {

// Bounds what is uploaded for one batch, when frames are far apart or take few of the channels.
constexpr std::int64_t kMaxInputBytes = 32 << 20;

// A signal of `length` samples, each of `stride` bytes, as far as `chunks` hold it.
class SignalOperand final : public Operand {
 public:
  SignalOperand(std::shared_ptr<const Frames> frames, std::vector<Chunk> chunks, std::int64_t stride,
                std::int64_t length)
      : frames_(std::move(frames)), chunks_(std::move(chunks)), stride_(stride), length_(length) {}

  std::shared_ptr<Gpu> gpu() const override { return home_of(chunks_); }
  Input place(std::int64_t first_frame, std::int64_t frames, Workspace& workspace) const override {
    const SampleRange read = samples_read(*frames_, first_frame, frames, length_);
    return SignalView{.data = workspace.place(pieces_of(chunks_, read.begin * stride_, read.end * stride_), gpu()),
                      .first_sample = read.begin,
                      .length = length_,
                      .first_frame = first_frame,
                      .frames = frames};
  }

 private:
  std::shared_ptr<const Frames> frames_;
  std::vector<Chunk> chunks_;
  std::int64_t stride_;
  std::int64_t length_;
};

}  // namespace

std::optional<Task> SignalQueue::next(const std::shared_ptr<const Chain>& chain, bool ended) {
  const std::int64_t count =
      std::min({frame_count(*frames_, length(), ended) - next_frame_, frames_per_batch(*chain->layout),
                1 + kMaxInputBytes / (stride_ * chain->layout->x.step)});
  if (count <= 0) return std::nullopt;
  const std::int64_t first = std::exchange(next_frame_, next_frame_ + count);
  const SampleRange read = samples_read(*frames_, first, count, length());
  return Task{chain,
              std::make_shared<SignalOperand>(frames_, history_.share(read.begin * stride_, read.end * stride_),
                                              stride_, length()),
              first, count};
}

void SignalQueue::trim() {
  // If the signal ended here, frames past its end would mirror samples from before their start.
  constexpr std::int64_t kAllToCome = 1 << 30;
  history_.trim(samples_read(*frames_, next_frame_, kAllToCome, length()).begin * stride_);
}

SignalQueue SignalQueue::rest(Frames frames) const {
  SignalQueue rest(std::move(frames));
  rest.history_.append(history_.share(0, history_.size()), length() * stride_, history_.size());
  return rest;
}

void SignalQueue::resume(std::int64_t frame, std::int64_t byte) {
  next_frame_ = frame;
  history_.clear(byte);
}

void SignalQueue::clear() {
  history_.clear();
  next_frame_ = 0;
}

}  // namespace spectral
