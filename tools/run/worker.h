#pragma once

#include "jobs/plan.h"
#include "run/console.h"
#include "run/pipeline.h"
#include "run/tasks.h"

namespace spectral::tool {

// What the process's status becomes. The worst of all tasks counts.
enum Status { kDone = 0, kFailed = 1, kBadUsage = 2, kSignalled = 128 };

// Does one task after another, in the caller's thread.
class Worker {
 public:
  Worker(const Arguments& arguments, const Tasks& tasks, Console& console, const Share& share)
      : arguments_(arguments), tasks_(tasks), console_(console), share_(share) {}

  // Reports what goes wrong.
  int run(const Task& task);

 private:
  class Warnings;

  Reading reading_for(const Task& task) const;
  int attempt(const Task& task, Warnings& warnings);
  // False if a signal has cut it short.
  bool feed(Reader& reader, const std::vector<Branch>& branches, const Warn& warn);
  Pipeline& pipeline_for(const std::vector<Branch>& branches, const InputInfo& input);
  void hear(const GstStructure& message);

  const Arguments& arguments_;
  const Tasks& tasks_;
  Console& console_;
  Share share_;
  std::list<Pipeline> pipelines_;  // The last used first.
};

// All tasks, on as many workers as suit them.
int run_tasks(const Arguments& arguments);

}  // namespace spectral::tool
