#pragma once

#include <spectral/plan.h>

#include <functional>
#include <optional>

#include "core/mergers.h"

namespace spectral {

// Runs a program that ends in a FoldStage, and joins its parts.
class Averaging {
 public:
  // `channels` rows make a frame, and no job has more than one if `is_one_frame`.
  Averaging(const Program& program, int channels, bool is_one_frame, const std::shared_ptr<Gpu>& gpu);

  // `source_from` gives the arguments for the job's frames from a given one on. Without a `carry`, parts are as long
  // as suits the job.
  void run(Executable& executable, const Job& job, const std::optional<Carry>& carry,
           const std::function<SourceArgs(Int64 frame)>& source_from) const;

  // What is left of `carry` for the programs after this one.
  Carry after_own(const Carry& carry) const;

 private:
  // The frames, and the singles among them, of the next rows that fit in the workspace.
  void size_chunk(JoinArgs& chunk, int frames_left, bool folds, bool is_repeatable) const;

  int channels_;
  Int64 row_floats_;
  int most_rows_;  // For each channel.
  int most_repeatable_frames_;
  std::shared_ptr<float> rows_;
  std::shared_ptr<Sums> sums_;  // From chunk to chunk: two sets of counts, and then the values.
  std::unique_ptr<Merger<JoinArgs>> joiner_;
};

}  // namespace spectral
