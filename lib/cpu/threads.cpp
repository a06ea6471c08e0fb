#include "cpu/threads.h"

#include <atomic>
#include <vector>

#include "cpu/crew.h"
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
      : loops_(std::move(loops)),
        share_(round_up(static_cast<int>(divide_up(kShareBytes, program.source.row_bytes)), loops_[0].batch_rows())),
        crew_(static_cast<int>(loops_.size())) {}

  Route route() const override { return loops_[0].route(); }

  void run(const Job& job) override {
    if (job.rows() < 2 * share_) return loops_[0].run(job);
    const SourceArgs source = job.source();
    std::atomic<Int64> next = 0;
    const auto work = [&](int thread) {
      loops_[thread].start(job, source);
      for (Int64 first = 0; (first = next.fetch_add(share_)) < job.rows();)
        loops_[thread].run(job, static_cast<int>(first), static_cast<int>(lesser<Int64>(first + share_, job.rows())));
    };
    crew_.run(std::cref(work));
  }

 private:
  std::vector<RowLoop> loops_;
  int share_;  // In rows.
  Crew crew_;
};

}  // namespace

std::unique_ptr<Executable> compile_threaded(const Program& program, int threads) {
  std::vector<RowLoop> loops = make_loops(program, threads);
  if (loops.size() == 1) return std::make_unique<RowLoop>(std::move(loops[0]));
  return std::make_unique<Threaded>(program, std::move(loops));
}

}  // namespace spectral::cpu
