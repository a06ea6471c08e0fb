#include "cuda/mergers.h"

namespace spectral::cuda {

KernelSource merge_source(const SignalMergeShape& shape) {
  return plain_source({.threads = kMergeThreads}, "steps/overlap_add/merge.cuh", "SignalMergeArgs",
                      text("merge_signal<", constant("SignalMergeShape", shape), ">(source)"));
}

KernelSource merge_source(const PictureMergeShape& shape) {
  return plain_source({.threads = kMergeThreads}, "steps/overlap_add/merge.cuh", "PictureMergeArgs",
                      text("merge_picture<", constant("PictureMergeShape", shape), ">(source)"));
}

}  // namespace spectral::cuda
