// The judgement behind backend=auto: whether work that runs on the CPU would repay the start of a GPU.
#pragma once

#include <gst/gst.h>

#include <cstddef>

namespace spectral::gst {

class Appraisal {
 public:
  struct Piece {
    double seconds;        // On the CPU.
    std::size_t uploaded;  // The bytes that a GPU would take,
    std::size_t returned;  // and give back.
    bool can_batch;
  };

  // True once a GPU is worth starting. `element`, which may be null, is asked how much of the stream is left.
  bool add(const Piece& piece, GstElement* element);

  // Tells all appraisals that the process has paid for CUDA's start.
  static void note_cuda_started();

 private:
  double since_ = 0;  // On the monotonic clock.
  double saved_ = 0;  // The seconds that a GPU would have saved since then.
  double next_check_ = 0;
};

}  // namespace spectral::gst
