#include "cpu/threads.h"

#include <atomic>
#include <barrier>
#include <thread>
#include <vector>

#include "cpu/executable.h"

namespace spectral::cpu {
namespace {

// Threads take shares of about this size in turn. A job of under two is done before a thread would wake.
constexpr Int64 kShareBytes = 256 << 10;

// Each thread has tables and workspace of its own. Those of all threads but the caller's take no more than this.
constexpr Int64 kHelperBytes = 128 << 20;
constexpr Int64 kStackBytes = 64 << 10;

// A Batched for each of up to `threads` threads.
std::vector<Batched> make_hands(const Program& program, int threads) {
  std::vector<Batched> hands;
  const std::size_t before = Floats::bytes_made();
  hands.emplace_back(program);
  Int64 bytes = static_cast<Int64>(Floats::bytes_made() - before) + kStackBytes;
  // Lists of peaks and a band's gains are no Floats, and take less than three rows.
  for (Int64 input = row_bytes(program.source); const Stage& stage : program.stages) {
    if (std::holds_alternative<PeakStage>(stage) || std::holds_alternative<SurfaceStage>(stage) ||
        std::holds_alternative<FilterStage>(stage))
      bytes += 3 * input;
    input = row_bytes(stage);
  }
  for (Int64 left = lesser<Int64>(threads - 1, kHelperBytes / bytes); left > 0; --left) hands.emplace_back(program);
  return hands;
}

class Threaded final : public Executable {
 public:
  Threaded(const Program& program, std::vector<Batched> hands)
      : hands_(std::move(hands)), meeting_(std::ssize(hands_)) {
    const auto threads = static_cast<int>(hands_.size());
    share_ = round_up(static_cast<int>(divide_up(kShareBytes, row_bytes(program.source))), hands_[0].batch_rows());
    try {
      for (int index = 1; index < threads; ++index) {
        threads_.emplace_back([this, index] {
          for (meeting_.arrive_and_wait(); job_ != nullptr; meeting_.arrive_and_wait()) work(index);
        });
      }
    } catch (const std::system_error&) {
      for (auto missing = threads - 1 - std::ssize(threads_); missing > 0; --missing) meeting_.arrive_and_drop();
    }
  }

  ~Threaded() override {
    job_ = nullptr;
    meeting_.arrive_and_wait();
  }

  std::string_view route() const override { return hands_[0].route(); }

  void run(const Job& job) override {
    if (job.rows < 2 * share_) return hands_[0].run(job);
    job_ = &job;
    next_ = 0;
    meeting_.arrive_and_wait();
    work(0);
  }

 private:
  void work(int index) {
    hands_[index].start(*job_);
    for (Int64 first = 0; (first = next_.fetch_add(share_)) < job_->rows;)
      hands_[index].run(*job_, static_cast<int>(first), static_cast<int>(lesser<Int64>(first + share_, job_->rows)));
    meeting_.arrive_and_wait();
  }

  std::vector<Batched> hands_;
  int share_ = 1;  // In rows.
  const Job* job_ = nullptr;
  std::atomic<Int64> next_ = 0;
  std::barrier<> meeting_;  // Before and after each job.
  std::vector<std::jthread> threads_;
};

}  // namespace

std::unique_ptr<Executable> compile_threaded(const Program& program, int threads) {
  std::vector<Batched> hands = make_hands(program, threads);
  if (hands.size() == 1) return std::make_unique<Batched>(std::move(hands[0]));
  return std::make_unique<Threaded>(program, std::move(hands));
}

}  // namespace spectral::cpu
