#include "element/worker.h"

namespace spectral::gst {
namespace {

constexpr std::size_t kMaxBytes = 4 << 20;
constexpr std::size_t kMaxBuffers = 4096;

thread_local bool is_worker_thread = false;

}  // namespace

GstFlowReturn Worker::add(Buffer buffer) {
  std::unique_lock lock(mutex_);
  emptied_.wait(lock, [&] { return !task_ && bytes_ < kMaxBytes && queue_.size() < kMaxBuffers; });
  if (has_ended()) return flow_;
  bytes_ += gst_buffer_get_size(buffer.get());
  queue_.push_back(std::move(buffer));
  if (!std::exchange(is_busy_, true)) filled_.notify_one();
  return flow_;
}

void Worker::add(std::function<void()> task) {
  std::unique_lock lock(mutex_);
  emptied_.wait(lock, [&] { return !task_; });
  task_ = std::move(task);
  if (!std::exchange(is_busy_, true)) filled_.notify_one();
}

bool Worker::has_more() {
  const std::scoped_lock lock(mutex_);
  return !queue_.empty();
}

bool Worker::is_worker() { return is_worker_thread; }

GstFlowReturn Worker::drain() {
  std::unique_lock lock(mutex_);
  emptied_.wait(lock, [&] { return !is_busy_; });
  return flow_;
}

void Worker::restart() {
  const std::scoped_lock lock(mutex_);
  flow_ = GST_FLOW_OK;
}

void Worker::serve(const std::stop_token& stop) {
  is_worker_thread = true;
  std::vector<Buffer> batch;
  std::unique_lock lock(mutex_);
  while (filled_.wait(lock, stop, [&] { return is_busy_; })) {
    batch.swap(queue_);
    std::function<void()> task = std::exchange(task_, nullptr);
    bytes_ = 0;
    emptied_.notify_all();
    const GstFlowReturn before = has_ended() ? flow_ : GST_FLOW_OK;
    lock.unlock();
    const GstFlowReturn flow = before == GST_FLOW_OK && !batch.empty() ? handler_(batch, *this) : before;
    batch.clear();
    if (task) std::exchange(task, nullptr)();
    lock.lock();
    flow_ = flow;
    is_busy_ = !queue_.empty() || task_;
    emptied_.notify_all();
  }
}

}  // namespace spectral::gst
