#pragma once

#include <unistd.h>

#include <algorithm>
#include <barrier>
#include <functional>
#include <thread>
#include <vector>

namespace spectral::cpu {

// 0 stands for one on each core.
inline int count_threads(int wanted) {
  return wanted > 0 ? wanted : std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

// Threads that wait for work. The caller's is the first of them.
class Crew {
 public:
  explicit Crew(int threads);
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  ~Crew();

  // A child process has none of its parent's threads.
  int size() const { return getpid() == process_ ? static_cast<int>(threads_.size()) + 1 : 1; }

  // Calls `work` with its number in each thread, and waits for all. It throws nothing.
  void run(const std::function<void(int thread)>& work);

 private:
  pid_t process_ = getpid();
  const std::function<void(int)>* work_ = nullptr;
  std::barrier<> meeting_;  // Before and after each piece of work.
  std::vector<std::jthread> threads_;
};

}  // namespace spectral::cpu
