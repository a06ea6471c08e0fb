#pragma once

#include <optional>

#include "stream/task.h"

namespace spectral {

// The place of one step in chains. Fusion happens here: the step joins the chain of a batch that nobody has computed,
// and otherwise starts a chain of its own.
class Link {
 public:
  // `alone` has the step, if it has stages, on what it takes when it starts a chain. It is resolved.
  void configure(Recipe alone, const Embedding& embedding, const std::string& name, int later_kernels = 0);

  // The chain that starts here.
  const std::shared_ptr<const Chain>& own_chain() const { return own_; }
  Observer& observer() const { return *observer_; }

  // The task of `input` with this step at its end, if that can be.
  std::optional<Task> join(const Batch& input);
  // That, or else the step on the rows of `input` in memory.
  Task task_for(const Batch& input);

 private:
  std::shared_ptr<const Chain> own_;
  std::shared_ptr<const Chain> earlier_;
  std::shared_ptr<const Chain> joined_;  // That, with this step.
  std::shared_ptr<Executor> joined_executor_;
  std::shared_ptr<Observer> observer_;
  Placement fallback_;
  const char* refusal_ = nullptr;  // Why the last batch was not joined.
};

}  // namespace spectral
