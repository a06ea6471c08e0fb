// The one way in which a step gets the frames before and after its own.
#pragma once

#include <deque>
#include <optional>

#include "core/definition.h"
#include "stream/task.h"

namespace spectral {

// Keeps rows, on the device that they came on, until no result needs them. A step that reads one earlier frame reads
// the batches where they lie. For any other, frames are appended to one block, and those still needed move to a new
// block when it is full. Tasks that have not run keep the old one.
class RowQueue {
 public:
  RowQueue(const Neighbours& neighbours, std::int64_t frame_bytes);

  const Neighbours& neighbours() const { return neighbours_; }

  void push(const Batch& input);
  // No more frames come.
  void end();

  // Results whose own frames came in one batch. `batch` has their numbers and that batch's source, but no contents.
  struct Ready {
    Batch batch;
    std::shared_ptr<const Operand> operand;  // Null if there are no frames.
  };
  std::optional<Ready> take();

 private:
  // Frames count from the first, or from the zeros before it.
  struct FrameRun {
    Block block;
    std::int64_t begin = 0;
    std::int64_t end = 0;
  };
  struct Waiting {
    Batch batch;
    std::int64_t begin = 0;
  };

  bool reads_in_place() const { return neighbours_.before <= 1 && neighbours_.after == 0 && !neighbours_.pads; }
  void append(const Block& rows, std::int64_t frames, const std::shared_ptr<Gpu>& gpu);
  void append_zeros(std::int64_t frames, const std::shared_ptr<Gpu>& gpu);
  const FrameRun& run_with(std::int64_t frame) const;

  Neighbours neighbours_;
  std::int64_t frame_bytes_;
  std::deque<FrameRun> runs_;
  std::deque<Waiting> waiting_;
  std::int64_t end_ = 0;
  std::int64_t next_;      // The next result's own frame.
  std::int64_t room_ = 0;  // Frames that the block still takes.
  bool has_ended_ = false;
  BlockPool pool_;
};

}  // namespace spectral
