#pragma once

#include "cuda/kernel_source.h"
#include "steps/overlap_add/mergers.h"

namespace spectral::cuda {

// A launch's rows are its blocks.
KernelSource merge_source(const SignalMergeShape& shape);
KernelSource merge_source(const PictureMergeShape& shape);
KernelSource merge_source(const FoldShape& shape);

const Mergers& mergers();

}  // namespace spectral::cuda
