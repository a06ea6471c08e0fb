#include "common/batcher.h"

namespace spectral::gst {
namespace {

constexpr std::size_t kMaxBytes = 4 << 20;
constexpr std::size_t kMaxBuffers = 4096;

thread_local bool serves_batcher = false;

}  // namespace

GstFlowReturn Batcher::add(Buffer buffer) {
  std::unique_lock lock(mutex_);
  emptied_.wait(lock, [&] { return !task_ && bytes_ < kMaxBytes && queue_.size() < kMaxBuffers; });
  if (has_ended()) return flow_;
  bytes_ += gst_buffer_get_size(buffer.get());
  queue_.push_back(std::move(buffer));
  if (!std::exchange(is_busy_, true)) filled_.notify_one();
  return flow_;
}

void Batcher::add(std::function<void()> task) {
  std::unique_lock lock(mutex_);
  emptied_.wait(lock, [&] { return !task_; });
  task_ = std::move(task);
  if (!std::exchange(is_busy_, true)) filled_.notify_one();
}

bool Batcher::is_worker() { return serves_batcher; }

GstFlowReturn Batcher::drain() {
  std::unique_lock lock(mutex_);
  emptied_.wait(lock, [&] { return !is_busy_; });
  return flow_;
}

void Batcher::restart() {
  const std::scoped_lock lock(mutex_);
  flow_ = GST_FLOW_OK;
}

void Batcher::serve(const std::stop_token& stop) {
  serves_batcher = true;
  std::vector<Buffer> batch;
  std::unique_lock lock(mutex_);
  while (filled_.wait(lock, stop, [&] { return is_busy_; })) {
    batch.swap(queue_);
    std::function<void()> task = std::exchange(task_, nullptr);
    bytes_ = 0;
    emptied_.notify_all();
    const GstFlowReturn before = has_ended() ? flow_ : GST_FLOW_OK;
    lock.unlock();
    const GstFlowReturn flow = before == GST_FLOW_OK && !batch.empty() ? work_(batch) : before;
    batch.clear();
    if (task) std::exchange(task, nullptr)();
    lock.lock();
    flow_ = flow;
    is_busy_ = !queue_.empty() || task_;
    emptied_.notify_all();
  }
}

}  // namespace spectral::gst
