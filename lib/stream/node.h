#pragma once

#include <optional>

#include "stream/accumulator.h"
#include "stream/row_queue.h"

namespace spectral {

// One step of a Stream. Each call appends the batches that it completes to `results`.
class Node {
 public:
  // `step` is resolved, and works on `input`. It is of one kind for good.
  void configure(const Step& step, const Layout& input, const Embedding& embedding, const std::string& name,
                 Results& results);

  // As StreamAccess::push_controlled(), for the next push.
  std::string follow(std::vector<Curve>& curves);
  void push(Batch&& input, Results& results);
  void flush(Results& results);
  void finish(Results& results);
  void reset();

 private:
  // Appends `task` in batches of a bounded size, which are numbered and go with the same source as `batch`.
  void defer(Task&& task, Batch&& batch, Results& results) const;
  void drain_queue(Results& results);
  std::shared_ptr<const Provenance> provenance_after(const Batch& input);

  Step step_;  // With the values of the last frame.
  Layout input_;
  Link link_;
  std::optional<RowQueue> queue_;
  std::unique_ptr<Accumulator> accumulator_;
  std::shared_ptr<const std::vector<Curve>> curves_;

  std::uint64_t revision_ = 0;
  std::shared_ptr<const Provenance> earlier_provenance_;
  std::shared_ptr<const Provenance> provenance_;  // That, with this step.
};

}  // namespace spectral
