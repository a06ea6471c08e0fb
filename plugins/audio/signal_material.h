#pragma once

#include "audio/byte_history.h"
#include "common/work.h"

namespace spectral::gst {

// A signal of `length` samples, each of `stride` bytes, as far as `chunks` hold it.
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

}  // namespace spectral::gst
