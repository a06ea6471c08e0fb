#include <spectral/batch.h>

#include <mutex>

#include "stream/executor.h"

namespace spectral {

class internal::Contents {
 public:
  explicit Contents(Task&& task) : bytes_(task.bytes()), task_(std::move(task)) {}
  Contents(Computed result, std::size_t bytes) : bytes_(bytes), result_(std::move(result)) {}

  std::optional<Task> pending() {
    const std::scoped_lock lock(mutex_);
    return task_;
  }

  Computed result() {
    const std::scoped_lock lock(mutex_);
    if (task_) {
      result_ = task_->chain->executor->execute(*task_);
      task_.reset();
    }
    return result_;
  }

  Block on_host() {
    const std::scoped_lock lock(mutex_);
    if (!host_.data) host_ = download(result(), bytes_);
    return host_;
  }

 private:
  std::recursive_mutex mutex_;
  std::size_t bytes_;
  std::optional<Task> task_;
  Computed result_;
  Block host_;
};

std::shared_ptr<Contents> deferred_contents(Task&& task) { return std::make_shared<Contents>(std::move(task)); }

std::shared_ptr<Contents> computed_contents(Computed result, std::size_t bytes) {
  return std::make_shared<Contents>(std::move(result), bytes);
}

std::optional<Task> pending_task(const Batch& batch) {
  return batch.contents ? batch.contents->pending() : std::nullopt;
}

// The blocks keep the contents alive, so that whoever counts the owners of those counts all who read them.
Block Batch::block() const {
  if (!contents) return {};
  const Block result = contents->result().block;
  return {{contents, result.data.get()}, result.gpu};
}

Block Batch::on_host() const { return contents ? Block{{contents, contents->on_host().data.get()}} : Block{}; }

Batch Batch::slice(std::int64_t index, std::int64_t count) const {
  require(index >= 0 && count >= 0 && count <= frames - index, "a batch of ", frames, " frames has no ", count,
          " from ", index, " on");
  if (count == frames) return *this;
  Batch part{layout, first_frame + index, count, follows_gap && index == 0, nullptr, source, provenance};
  if (count == 0) return part;
  if (std::optional<Task> task = pending_task(*this); task && *task->chain->layout == *layout) {
    task->first_frame += index;
    task->frames = count;
    part.contents = deferred_contents(std::move(*task));
  } else {
    part.contents = computed_contents({advanced(block(), index * layout->frame_bytes())}, part.bytes());
  }
  return part;
}

Batch make_batch(std::shared_ptr<const Layout> layout, Block block, std::int64_t frames) {
  require(layout != nullptr && frames >= 0 && (frames == 0 || block.data != nullptr),
          "a batch needs a layout, a count of 0 frames or more, and their data");
  Batch batch{std::move(layout), 0, frames};
  batch.contents = computed_contents({std::move(block)}, batch.bytes());
  return batch;
}

}  // namespace spectral
