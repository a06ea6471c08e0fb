#pragma once

#include <optional>

#include "steps/frames/frames.h"
#include "stream/byte_history.h"
#include "stream/task.h"

namespace spectral {

// Keeps the samples of a signal until their frames are complete, and makes tasks of those.
class SignalQueue {
 public:
  explicit SignalQueue(Frames frames)
      : frames_(std::make_shared<const Frames>(std::move(frames))), stride_(sample_stride(frames_->signal)) {}

  const Frames& frames() const { return *frames_; }
  ByteHistory& history() { return history_; }
  std::int64_t next_frame() const { return next_frame_; }
  // The whole samples so far.
  std::int64_t length() const { return history_.size() / stride_; }

  // The next frames that are complete, as many as one batch takes. Once the signal has `ended`, all are complete.
  std::optional<Task> next(const std::shared_ptr<const Chain>& chain, bool ended);
  // Lets go of the samples that no frame to come can read.
  void trim();
  void clear();
  // A queue for what follows the whole samples so far. It has any bytes of a sample that is not whole yet.
  SignalQueue rest(Frames frames) const;
  // Goes on with `frame`, in place of another queue whose history starts at `byte`. Its own is empty.
  void resume(std::int64_t frame, std::int64_t byte);

 private:
  std::shared_ptr<const Frames> frames_;
  std::int64_t stride_;
  ByteHistory history_;
  std::int64_t next_frame_ = 0;
};

}  // namespace spectral
