// A worker thread that takes all the buffers that have arrived. It never waits for more while it holds any.
#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "common/handles.h"

namespace spectral::gst {

class Worker {
 public:
  using Handler = std::function<GstFlowReturn(std::vector<Buffer>&, Worker&)>;

  explicit Worker(Handler handler) : handler_(std::move(handler)) {}

  // Waits while the queue is full. Returns how earlier buffers fared, and drops this one if that ends the stream.
  GstFlowReturn add(Buffer buffer);
  // Has the worker do `task` after the buffers so far, however they fare. Only an earlier task makes this wait.
  void add(std::function<void()> task);
  // Waits until all buffers and tasks are through, and returns how the buffers fared.
  GstFlowReturn drain();
  // Forgets that, after a drain.
  void restart();

  // For the handler: whether it will be called again without a wait.
  bool has_more();

  // Whether the calling thread is that of any worker.
  static bool is_worker();

 private:
  void serve(const std::stop_token& stop);
  bool has_ended() const { return flow_ != GST_FLOW_OK && flow_ != GST_FLOW_NOT_LINKED; }

  Handler handler_;
  std::mutex mutex_;
  std::condition_variable_any filled_;
  std::condition_variable emptied_;
  std::vector<Buffer> queue_;
  std::function<void()> task_;  // Follows all of the queue.
  std::size_t bytes_ = 0;
  bool is_busy_ = false;
  GstFlowReturn flow_ = GST_FLOW_OK;
  std::jthread thread_{[this](const std::stop_token& stop) { serve(stop); }};
};

}  // namespace spectral::gst
