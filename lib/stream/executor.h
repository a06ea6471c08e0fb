#pragma once

#include <future>
#include <mutex>
#include <optional>

#include "core/compiled_recipe.h"
#include "stream/backend_chooser.h"
#include "stream/carry.h"
#include "stream/task.h"

namespace spectral {

// Does tasks, with a plan and memory that it keeps from one to the next. It picks the back end. Thread-safe, and of use
// after its stream is gone.
class Executor : public std::enable_shared_from_this<Executor> {
 public:
  // `observer` may be null.
  explicit Executor(std::shared_ptr<Observer> observer) : observer_(std::move(observer)) {}

  // The result is complete on return. Peaks are on the host, and all else is where it was computed. A task with a
  // `carry` adds to that, and gives no result if its rows are counted.
  Computed execute(const Task& task, Carry* carry = nullptr);

 private:
  // What it keeps on the CPU or on one GPU.
  struct Device {
    explicit Device(const std::shared_ptr<Gpu>& gpu) : workspace(gpu) {}
    // Gives the plan the values of the task's chain, or makes a new one.
    void prepare(const Task& task);

    Workspace workspace;
    std::optional<CompiledRecipe> plan;
    int threads = 1;
    std::vector<std::size_t> controlled_steps;
    bool is_announced = false;
    std::weak_ptr<const Chain> chain;  // The one whose values the plan has.
  };

  void choose_device(const Task& task);
  Computed run_plan(const Task& task, Carry* carry);
  void start_gpu(const Task& task);

  std::shared_ptr<Observer> observer_;
  std::mutex mutex_;
  std::unique_ptr<Device> device_;

  // For backend=auto, which moves to the GPU at most once, and back if that fails.
  enum class Auto { measuring, starting, moved, failed } auto_ = Auto::measuring;
  BackendChooser chooser_;
  std::future<std::unique_ptr<Device>> started_;
};

}  // namespace spectral
