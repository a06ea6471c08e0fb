#pragma once

#include <future>
#include <mutex>
#include <optional>

#include "common/appraisal.h"
#include "common/handles.h"
#include "common/work.h"

namespace spectral::gst {

// Does work, with a plan and memory that it keeps from one piece to the next. Thread-safe, and of use after its
// element has stopped or is gone.
class Executor : public std::enable_shared_from_this<Executor> {
 public:
  explicit Executor(GstElement* owner) : owner_(owner) {}

  // The result is complete on return. Peaks and averages are on the host, and all else is where it was computed.
  Block execute(const Work& work);

  Object<GstElement> owner() const { return owner_.lock(); }

 private:
  // All that belongs to one processor.
  struct Station {
    explicit Station(const std::shared_ptr<Gpu>& gpu);
    // Gives the plan the values of `wanted`, or makes a new one.
    void prepare(const std::shared_ptr<const Run>& wanted);

    std::shared_ptr<Gpu> gpu;
    std::shared_ptr<void> stream;
    Stager stager;
    std::shared_ptr<BlockPool> pinned;
    BlockPool device;
    std::optional<Plan> plan;
    int threads = 1;
    bool is_announced = false;
    std::weak_ptr<const Run> run;  // The one whose values the plan has.
  };

  void choose_station(const Work& work);
  Block run_plan(const Work& work);
  void start_gpu(const Run& run);

  WeakElement owner_;
  std::mutex mutex_;
  BlockPool host_;
  std::unique_ptr<Station> station_;

  // For backend=auto, which moves to the GPU at most once, and back if that fails.
  enum class Auto { appraising, starting, moved, failed } auto_ = Auto::appraising;
  Appraisal appraisal_;
  std::future<std::unique_ptr<Station>> started_;
};

// Posts `spectral-plan`, unless the element is gone.
void post_plan(GstElement* element, bool on_gpu, std::string_view route, const std::string& steps);

// Opens the GPU that `wish` names, or throws an error that says what to do.
std::shared_ptr<Gpu> open_gpu(const Wish& wish);

}  // namespace spectral::gst
