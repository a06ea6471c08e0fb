#pragma once

#include <optional>

#include "audio/byte_history.h"
#include "common/work.h"

namespace spectral::gst {

// Turns one unbroken stretch of a signal into work, as its bytes arrive.
class Cutter {
 public:
  Cutter(Frames frames, std::int64_t stride)
      : frames_(std::make_shared<const Frames>(std::move(frames))), stride_(stride) {}

  const Frames& frames() const { return *frames_; }
  ByteHistory& history() { return history_; }
  std::int64_t next_frame() const { return next_frame_; }
  // The whole samples so far.
  std::int64_t length() const { return history_.size() / stride_; }

  // The next frames that are complete, as many as one buffer takes. Once the signal has `ended`, all are complete.
  std::optional<Work> next(const std::shared_ptr<const Run>& run, bool ended);
  // Lets go of the samples that no frame to come can read.
  void trim();
  void clear();
  // A cutter for what follows the whole samples so far. It has any bytes of a sample that is not whole yet.
  Cutter rest(Frames frames) const;
  // Goes on with `frame`, in place of another cutter whose history starts at `byte`. Its own is empty.
  void resume(std::int64_t frame, std::int64_t byte);

 private:
  std::shared_ptr<const Frames> frames_;
  std::int64_t stride_;
  ByteHistory history_;
  std::int64_t next_frame_ = 0;
};

}  // namespace spectral::gst
