#pragma once

#include <vector>

#include "stream/carry.h"
#include "stream/executor.h"
#include "stream/link.h"

namespace spectral {

using Results = std::vector<Batch>;

// The part of a Stream for a step whose results depend on all earlier frames. It computes each batch at once, in
// order, and keeps its state in a Carry. Each call appends the batches that it completes to `results`.
class Accumulator {
 public:
  virtual ~Accumulator() = default;
  // The kernels that it launches for each batch, if the step has no stages. Otherwise its link's tasks end in those.
  virtual int own_kernels() const { return 0; }
  // Comes first, and whenever the settings or the input's layout may have changed.
  virtual void update(const Step& step, const Layout& input, Results& results) = 0;
  virtual void add(const Batch& input, Link& link, Results& results) = 0;
  virtual void flush(Results& /*results*/) {}
  // The frames end or break.
  virtual void finish(Results& results) {
    flush(results);
    reset();
  }
  virtual void reset() = 0;
};

}  // namespace spectral
