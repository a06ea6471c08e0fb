#pragma once

#include "core/mergers.h"

namespace spectral::cpu {

// Each step defines its own, for the best instruction set that this processor has.
std::unique_ptr<Merger<SignalMergeArgs>> make_merger(const SignalMergeShape& shape);
std::unique_ptr<Merger<PictureMergeArgs>> make_merger(const PictureMergeShape& shape);
std::unique_ptr<Merger<JoinArgs>> make_merger(const FoldShape& shape);

const Mergers& mergers();

}  // namespace spectral::cpu
