#pragma once

#include "core/mergers.h"
#include "cuda/kernel_source.h"

namespace spectral::cuda {

// Each step defines its own. A launch's rows are its blocks.
KernelSource merge_source(const SignalMergeShape& shape);
KernelSource merge_source(const PictureMergeShape& shape);
KernelSource merge_source(const FoldShape& shape);

const Mergers& mergers();

}  // namespace spectral::cuda
