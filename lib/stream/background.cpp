#include "stream/background.h"

#include <unistd.h>

#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace spectral {
inline namespace internal {
namespace {

struct BackgroundTask {
  pid_t process;  // A forked child has none of its parent's threads.
  std::shared_future<void> done;
};

std::mutex tasks_mutex;
std::vector<BackgroundTask> tasks;

struct TaskAwaiter {
  ~TaskAwaiter() {
    const std::scoped_lock lock(tasks_mutex);
    for (const BackgroundTask& task : tasks) {
      if (task.process == getpid()) task.done.wait();
    }
  }
} const kLastAwaiter;

}  // namespace

std::shared_future<void> run_in_background(std::function<void()> task) {
  std::promise<void> promise;
  const std::shared_future<void> done = promise.get_future();
  const std::scoped_lock lock(tasks_mutex);
  std::thread([task = std::move(task), promise = std::move(promise)]() mutable {
    std::exchange(task, nullptr)();
    promise.set_value();
  }).detach();
  std::erase_if(tasks, [](const BackgroundTask& each) {
    return each.done.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  });
  tasks.push_back({getpid(), done});
  return done;
}

void guard_exit() {
  if (gettid() != getpid()) return;
  thread_local const TaskAwaiter awaiter;
}

}  // namespace internal
}  // namespace spectral
