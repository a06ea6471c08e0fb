#pragma once

#include <cxxabi.h>
#include <nanobind/nanobind.h>
#include <unistd.h>

#include <chrono>

namespace spectral::python {

// Lets go of the GIL until the end of the scope. nanobind's guard aborts if a daemon thread leaves it while Python
// ends.
class WithoutGil {
 public:
  WithoutGil() = default;
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil() { take(); }

  // Now and then this lets Python handle signals, and throws what a handler raises.
  void handle_signals() {
    if (Clock::now() < due_) return;
    take();
    if (PyErr_CheckSignals() != 0) throw nanobind::python_error();
    thread_ = PyEval_SaveThread();
    due_ = Clock::now() + kBetweenChecks;
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds kBetweenChecks{50};

  void take() noexcept {
    try {
      if (thread_ != nullptr) PyEval_RestoreThread(std::exchange(thread_, nullptr));
    } catch (const abi::__forced_unwind&) {
      // Python is ending, and wants no more of this thread.
      while (true) pause();
    }
  }

  PyThreadState* thread_ = PyEval_SaveThread();  // Null while it has the GIL.
  Clock::time_point due_ = Clock::now() + kBetweenChecks;
};

}  // namespace spectral::python
