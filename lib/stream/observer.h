#pragma once

#include <future>
#include <optional>
#include <string>
#include <string_view>

namespace spectral {

struct PlanReport {
  bool is_on_gpu = false;
  std::string_view route;
  int kernels = 1;
  std::string_view steps;
};

// Whoever runs a Stream on a user's behalf. Any thread that computes one of its batches calls this, also after the
// stream is gone.
class Observer {
 public:
  virtual ~Observer() = default;
  virtual void plan_started(const PlanReport& report) = 0;
  virtual void warn(const std::string& warning) = 0;
  // What is left of the input, over what has passed, if that is known.
  virtual std::optional<double> times_left() = 0;
  // A task in the background uses the user's CUDA context until it is `done`.
  virtual void keep_context_until(std::shared_future<void> done) = 0;
};

}  // namespace spectral
