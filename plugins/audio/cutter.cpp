#include "audio/cutter.h"

#include <algorithm>

namespace spectral::gst {
namespace {

// Bounds what is uploaded for one buffer, when frames are far apart or take few of the channels.
constexpr std::int64_t kMaxInputBytes = 32 << 20;

class SignalMaterial final : public Material {
 public:
  SignalMaterial(std::shared_ptr<const Frames> frames, std::vector<Chunk> chunks, std::int64_t stride,
                 std::int64_t length)
      : frames_(std::move(frames)), chunks_(std::move(chunks)), stride_(stride), length_(length) {}

  Input place(std::int64_t first_frame, std::int64_t frames, Stager& stager) const override {
    const SampleRange read = samples_read(*frames_, first_frame, frames, length_);
    return SignalView{.data = stager.place(pieces_of(chunks_, read.begin * stride_, read.end * stride_), nullptr),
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

void Cutter::clear() {
  history_.clear();
  next_frame_ = 0;
}

}  // namespace spectral::gst
