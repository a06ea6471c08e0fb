#pragma once

#include <functional>
#include <optional>

#include "stream/link.h"

namespace spectral {

// The input of an accumulator that has passes and no stages, and the device on which those run.
class Intake {
 public:
  using Move = std::function<void(const std::shared_ptr<Gpu>& gpu)>;

  // Computes the rows if nobody has, and goes where they lie unless told otherwise. Calls `move` before it changes
  // devices, which the first rows do too.
  Block take(const Batch& input, Link& link, const Move& move);

  // On the CPU, until rows have come.
  Workspace& workspace() { return workspace_; }

 private:
  Workspace workspace_;
  bool has_begun_ = false;
};

}  // namespace spectral
