#include "cpu/threads.h"

#include <unistd.h>

#include <atomic>
#include <barrier>
#include <thread>
#include <tuple>
#include <vector>

#include "cpu/executable.h"

namespace spectral::cpu {
namespace {

// Threads take shares of about this size in turn. A job of under two is done before a thread would wake.
constexpr Int64 kShareBytes = 256 << 10;

// Each thread has tables and workspace of its own. Those of all threads but the caller's take no more than this.
constexpr Int64 kHelperBytes = 128 << 20;
constexpr Int64 kStackBytes = 64 << 10;

// A RowLoop for each of up to `threads` threads.
std::vector<RowLoop> make_loops(const Program& program, int threads) {
  std::vector<RowLoop> loops;
  const std::size_t before = Floats::bytes_made();
  loops.emplace_back(program);
  Int64 bytes = static_cast<Int64>(Floats::bytes_made() - before) + kStackBytes;
  for (const Stage& stage : program.stages) bytes += stage.cpu_heap_bytes;
  for (Int64 left = lesser<Int64>(threads - 1, kHelperBytes / bytes); left > 0; --left) loops.emplace_back(program);
  return loops;
}

class Threaded final : public Executable {
 public:
  Threaded(const Program& program, std::vector<RowLoop> loops)
      : loops_(std::move(loops)), meeting_(std::ssize(loops_)) {
    const auto threads = static_cast<int>(loops_.size());
    share_ = round_up(static_cast<int>(divide_up(kShareBytes, program.source.row_bytes)), loops_[0].batch_rows());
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
    if (is_forked()) {
      // Their handles can be neither joined nor detached here.
      std::ignore = new std::vector<std::jthread>(std::move(threads_));
      return;
    }
    job_ = nullptr;
    meeting_.arrive_and_wait();
  }

  Route route() const override { return loops_[0].route(); }

  void run(const Job& job) override {
    if (job.rows() < 2 * share_ || is_forked()) return loops_[0].run(job);
    source_ = job.source();
    job_ = &job;
    next_ = 0;
    meeting_.arrive_and_wait();
    work(0);
  }

 private:
  // A child process has none of its parent's threads.
  bool is_forked() const { return getpid() != process_; }

  void work(int index) {
    loops_[index].start(*job_, source_);
    for (Int64 first = 0; (first = next_.fetch_add(share_)) < job_->rows();)
      loops_[index].run(*job_, static_cast<int>(first), static_cast<int>(lesser<Int64>(first + share_, job_->rows())));
    meeting_.arrive_and_wait();
  }

  pid_t process_ = getpid();
  std::vector<RowLoop> loops_;
  int share_ = 1;  // In rows.
  const Job* job_ = nullptr;
  SourceArgs source_;  // That job's.
  std::atomic<Int64> next_ = 0;
  std::barrier<> meeting_;  // Before and after each job.
  std::vector<std::jthread> threads_;
};

}  // namespace

std::unique_ptr<Executable> compile_threaded(const Program& program, int threads) {
  std::vector<RowLoop> loops = make_loops(program, threads);
  if (loops.size() == 1) return std::make_unique<RowLoop>(std::move(loops[0]));
  return std::make_unique<Threaded>(program, std::move(loops));
}

}  // namespace spectral::cpu
