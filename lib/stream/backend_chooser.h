// The judgement behind backend=auto: whether work that runs on the CPU would repay the start of a GPU.
#pragma once

#include <cstddef>

#include "stream/observer.h"

namespace spectral {

class BackendChooser {
 public:
  // Of one task on the CPU.
  struct Cost {
    double seconds;
    std::size_t uploaded;  // The bytes that a GPU would take,
    std::size_t returned;  // and give back.
    bool can_batch;
  };

  // True once a GPU is worth starting. `observer` is asked how much of the input is left.
  bool add(const Cost& cost, Observer& observer);
  double saved_seconds() const { return saved_; }

  // Tells all choosers that the process has paid for CUDA's start.
  static void note_cuda_started();

 private:
  double since_ = 0;  // On the steady clock.
  double saved_ = 0;  // The seconds that a GPU would have saved since then.
  double next_check_ = 0;
};

}  // namespace spectral
