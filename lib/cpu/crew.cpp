#include "cpu/crew.h"

#include <system_error>
#include <tuple>

namespace spectral::cpu {

Crew::Crew(int threads) : meeting_(threads) {
  try {
    for (int index = 1; index < threads; ++index) {
      threads_.emplace_back([this, index] {
        for (meeting_.arrive_and_wait(); work_ != nullptr; meeting_.arrive_and_wait()) {
          (*work_)(index);
          meeting_.arrive_and_wait();
        }
      });
    }
  } catch (const std::system_error&) {
    for (auto missing = threads - 1 - std::ssize(threads_); missing > 0; --missing) meeting_.arrive_and_drop();
  }
}

Crew::~Crew() {
  if (getpid() != process_) {
    // Their handles can be neither joined nor detached here.
    std::ignore = new std::vector<std::jthread>(std::move(threads_));
    return;
  }
  work_ = nullptr;
  meeting_.arrive_and_wait();
}

void Crew::run(const std::function<void(int)>& work) {
  if (size() == 1) return work(0);
  work_ = &work;
  meeting_.arrive_and_wait();
  work(0);
  meeting_.arrive_and_wait();
}

}  // namespace spectral::cpu
