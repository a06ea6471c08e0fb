// A task is a computation that has not been done yet. It has no effect but its result, so it may run never, twice or
// late.
#pragma once

#include <spectral/stream.h>

#include <atomic>
#include <memory>
#include <string>

#include "stream/embedding.h"
#include "stream/workspace.h"

namespace spectral {

class Executor;

// What the first and the last step of a chain tell each other.
struct Feedback {
  std::atomic<bool> can_batch = false;  // As an Embedding's.
  std::atomic<bool> has_moved = false;  // Whether backend=auto has gone over to a GPU.
};

// Consecutive steps that run as one plan. They may belong to several streams.
struct Chain {
  Recipe recipe;
  std::shared_ptr<const Layout> layout;  // Of its result.
  std::string name;
  Placement demand;                    // What its streams insist on.
  Placement placement;                 // That, with the last stream's fallback.
  std::shared_ptr<Executor> executor;  // The last step's.
  std::shared_ptr<Feedback> feedback;  // The first step's.
  int later_kernels = 0;               // Those that the last step runs outside the plan.
};

// The data that a chain's source reads. It never changes.
class Operand {
 public:
  virtual ~Operand() = default;
  // The GPU that it lies on, if any.
  virtual std::shared_ptr<Gpu> gpu() const { return nullptr; }
  // Brings what these frames read to the device of `workspace`.
  virtual Input place(std::int64_t first_frame, std::int64_t frames, Workspace& workspace) const = 0;
};

// Settings of one of a chain's steps that change from frame to frame.
struct Control {
  std::size_t step = 0;
  std::int64_t first_frame = 0;  // The operand's frame that the curves start with.
  std::shared_ptr<const std::vector<Curve>> curves;
};

struct Task {
  std::shared_ptr<const Chain> chain;
  std::shared_ptr<const Operand> operand;
  std::int64_t first_frame = 0;  // In the operand.
  std::int64_t frames = 1;
  std::vector<Control> controls{};

  std::size_t bytes() const { return frames * chain->layout->frame_bytes(); }
};

// The contents of a batch that `task` computes when they are first read.
std::shared_ptr<Contents> deferred_contents(Task&& task);
std::shared_ptr<Contents> computed_contents(Computed result, std::size_t bytes);
// The task behind `batch`, unless it has been done.
std::optional<Task> pending_task(const Batch& batch);

// The most frames in one batch of `layout`. GStreamer's queues count a batch's bytes even before they are computed.
inline std::int64_t frames_per_batch(const Layout& layout) {
  constexpr std::int64_t kMaxBytes = 64 << 20;
  constexpr std::int64_t kMaxRows = 1 << 16;
  return std::max<std::int64_t>(1, std::min(kMaxBytes / layout.frame_bytes(), kMaxRows / layout.rows_per_frame()));
}

}  // namespace spectral
