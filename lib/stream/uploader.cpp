#include "stream/uploader.h"

#include <algorithm>
#include <atomic>

#include "stream/task.h"

namespace spectral {
inline namespace internal {

// It has a CUDA stream of its own, so waiting for one upload waits for no later one.
struct Uploader::Lane {
  explicit Lane(const std::shared_ptr<Gpu>& gpu) : workspace(gpu) {}

  Workspace workspace;
  std::atomic<bool> is_taken = false;
};

class Uploader::Uploaded final : public Operand {
 public:
  Uploaded(std::shared_ptr<const Operand> original, std::shared_ptr<Lane> lane)
      : original_(std::move(original)), lane_(std::move(lane)) {
    lane_->is_taken = true;
  }

  // The original must outlast the upload. A lane whose GPU has failed stays taken.
  ~Uploaded() override {
    try {
      lane_->workspace.finish();
      lane_->is_taken = false;
    } catch (const GpuError&) {
    }
  }

  void start(const Task& task) { input_ = original_->place(task.first_frame, task.frames, lane_->workspace); }

  Input place(std::int64_t first_frame, std::int64_t frames, Workspace& workspace) const override {
    if (workspace.gpu() != lane_->workspace.gpu()) return original_->place(first_frame, frames, workspace);
    workspace.gpu()->synchronize(lane_->workspace.stream());
    Input input = input_;
    if (auto* const signal = std::get_if<SignalView>(&input)) {
      signal->first_frame = first_frame;
      signal->frames = frames;
    }
    return input;
  }

 private:
  std::shared_ptr<const Operand> original_;
  std::shared_ptr<Lane> lane_;
  Input input_;
};

void Uploader::start(Batch& batch, const std::shared_ptr<Gpu>& gpu) {
  std::optional<Task> task = pending_task(batch);
  auto* const lane = std::ranges::find_if(lanes_, [](const auto& each) { return !each || !each->is_taken; });
  if (!task || task->operand->gpu() || lane == lanes_.end()) return;
  try {
    if (!*lane || (*lane)->workspace.gpu() != gpu) *lane = std::make_shared<Lane>(gpu);
    const auto uploaded = std::make_shared<Uploaded>(task->operand, *lane);
    uploaded->start(*task);
    task->operand = uploaded;
    batch.contents = deferred_contents(std::move(*task));
  } catch (const GpuError&) {
    // Whoever computes the batch meets the fault again, and knows whether the CPU may take over.
  }
}

}  // namespace internal
}  // namespace spectral
