// One framing and one chain of steps, on their way back into a signal.
#pragma once

#include <spectral/overlap_add.h>

#include "stream/signal_queue.h"
#include "stream/source_copy.h"

namespace spectral {

// Samples [begin, end) of a stretch.
struct Samples {
  Computed data;
  std::int64_t begin = 0;
  std::int64_t end = 0;
  bool follows_gap = false;
};

// Adds up the frames of one framing. At the end of the signal a FIR filter rings out.
class Synthesis {
 public:
  Synthesis(const Frames& frames, const Layout& layout, const std::shared_ptr<Gpu>& gpu)
      : frames_(frames), layout_(layout), adder_(frames, layout, true, gpu) {}

  const Frames& frames() const { return frames_; }
  const Layout& layout() const { return layout_; }
  std::int64_t next_frame() const { return next_frame_; }
  void move_to(const std::shared_ptr<Gpu>& gpu) { adder_.move_to(gpu); }

  // The samples that `count` frames from `first` on complete.
  Samples add(const SignalCopy& source, const Block& rows, std::int64_t first, std::int64_t count, Workspace& on);
  // The first sample that lacks nothing if the frames start with `first`, and the signal before sample 0 is unknown.
  std::int64_t settled_from(std::int64_t first) const;

 private:
  Frames frames_;
  Layout layout_;
  SignalOverlapAdd adder_;
  std::int64_t next_frame_ = 0;
};

// Carries a synthesis on after the stream has left its settings. It cuts and computes the frames itself, on the CPU.
class Continuation {
 public:
  // `source` is of the synthesis' framing, and has the samples of its next frame.
  Continuation(Synthesis synthesis, const Provenance& provenance, const SignalCopy& source);

  // What the new samples of `source` complete, in order; or nothing if samples are missing before those.
  std::optional<std::vector<Samples>> add(const SignalCopy& source, bool ended);

 private:
  Synthesis synthesis_;
  SignalCopy own_;
  SignalQueue queue_;
  std::shared_ptr<const Chain> chain_;
  Workspace cpu_;
};

}  // namespace spectral
