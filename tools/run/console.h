// Standard error and signals.
#pragma once

#include <algorithm>
#include <atomic>
#include <csignal>
#include <mutex>
#include <thread>

#include "common.h"

namespace spectral::tool {

// With the program's name before it, and as one line whatever it holds.
void print_error(const std::string& words);

// Its thread takes the signals, which hold_signals() must have kept from all others. A second one ends the process.
class Console {
 public:
  // Before any thread starts.
  static void hold_signals();

  // Progress is shown only on a terminal, and only once the work proves long.
  explicit Console(bool shows_progress);
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console();

  const std::atomic<bool>& is_stopped() const { return is_stopped_; }
  // That stopped it, or 0.
  int signal() const { return signal_; }

  void complain(const std::string& words);
  void remark(const std::string& line);
  // In files or in seconds. A total of 0 is not known.
  void set_total(double total, bool counts_files);
  void set_done(double done) { done_ = done; }
  double share_done() const { return total_ > 0 ? std::min(done_ / total_, 1.0) : 0; }

 private:
  void watch();
  std::string progress(double elapsed) const;
  void erase_progress();

  bool shows_progress_;
  std::atomic<bool> is_stopped_ = false;
  std::atomic<int> signal_ = 0;
  std::atomic<double> done_ = 0;
  std::atomic<double> total_ = 0;
  std::mutex mutex_;  // Guards standard error and the next three.
  bool counts_files_ = false;
  bool has_progress_ = false;
  bool is_over_ = false;
  std::thread watcher_;
};

}  // namespace spectral::tool
