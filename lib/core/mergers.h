// What each back end does where many rows make one result: in an overlap-add, and in an average.
// All pointers are its own.
#pragma once

#include <spectral/gpu.h>

#include <memory>

#include "core/program.h"
#include "steps/overlap_add/merge.h"

namespace spectral {

template <class Args>
class Merger {
 public:
  virtual ~Merger() = default;
  virtual void run(const Args& args, void* stream) = 0;
};

// The means that a source's load removes from `rows` rows. The GPU finds those of integer pixels kCodeScale too small.
struct MeanArgs {
  SourceArgs source;
  int rows = 0;
  Complex<float>* means = nullptr;
};

struct Mergers {
  std::unique_ptr<Merger<SignalMergeArgs>> (*signal)(const SignalMergeShape& shape, const std::shared_ptr<Gpu>& gpu);
  std::unique_ptr<Merger<PictureMergeArgs>> (*picture)(const PictureMergeShape& shape, const std::shared_ptr<Gpu>& gpu);
  std::unique_ptr<Merger<MeanArgs>> (*means)(const ProgramSource& source, const std::shared_ptr<Gpu>& gpu);
  std::unique_ptr<Merger<JoinArgs>> (*joiner)(const FoldShape& shape, const std::shared_ptr<Gpu>& gpu);
};

// The CPU's if `gpu` is null.
const Mergers& mergers(const std::shared_ptr<Gpu>& gpu);

}  // namespace spectral
