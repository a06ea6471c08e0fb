// Spreads tasks over cores and GPUs.
#include "run/gpus.h"
#include "run/worker.h"

namespace spectral::tool {
namespace {

bool may_use_any_gpu(const Arguments& arguments) {
  const char* const variable = g_getenv("GST_SPECTRAL_BACKEND");
  const std::string source = arguments.job->takes_sound ? "cudaframer" : "cudatile2d";
  return !arguments.setting(source, "cuda-device-id") &&
         arguments.setting(source, "backend").value_or(variable != nullptr ? variable : "") != "cpu";
}

}  // namespace

int run_tasks(const Arguments& arguments) {
  Tasks tasks(arguments);
  const bool prints_line = arguments.has("print-pipeline");
  const auto cores = static_cast<int>(arguments.number("jobs", g_get_num_processors()));
  const int workers = prints_line ? 1 : static_cast<int>(std::min<std::size_t>(cores, tasks.size()));
  const int gpus = workers > 1 && may_use_any_gpu(arguments) && may_have_many_gpus() ? count_gpus() : 0;
  const bool fills_terminal = isatty(STDOUT_FILENO) != 0 && !arguments.has("play") &&
                              (arguments.outputs.empty() || std::ranges::count(arguments.outputs, "-") > 0);
  Console console(!fills_terminal);
  if (tasks.is_batch()) console.set_total(static_cast<double>(tasks.size()), true);
  std::mutex mutex;
  int status = kDone;
  std::size_t done = 0;
  bool has_started = false;
  const auto work = [&](int number) {
    Worker worker(arguments, tasks, console, {.gpu = gpus > 1 ? number % gpus : -1, .threads = cores / workers});
    for (std::optional<Task> task; !console.is_stopped() && (task = tasks.next());) {
      const int own = worker.run(*task);
      const std::scoped_lock lock(mutex);
      has_started = true;
      status = std::max(status, own);
      if (own < kSignalled && tasks.is_batch()) console.set_done(static_cast<double>(++done));
    }
  };
  {
    std::vector<std::jthread> others;
    for (int number = 1; number < workers; ++number) others.emplace_back(work, number);
    work(0);
  }
  if (!has_started) return kSignalled + console.signal();
  if (!tasks.is_batch() || done == tasks.size() || !console.is_stopped()) return status;
  console.complain(text("stopped after ", done, " of ", tasks.size(), " files: --resume does the rest"));
  return kSignalled + console.signal();
}

}  // namespace spectral::tool
