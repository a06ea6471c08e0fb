#pragma once

#include <functional>

#include "core/mergers.h"

namespace spectral {

// Runs a program that ends in a FoldStage, and joins its parts.
class Averaging {
 public:
  // `channels` rows make a frame.
  Averaging(const FoldStage& stage, int channels, bool folds_frames, const std::shared_ptr<Gpu>& gpu);

  // `source_from` gives the arguments for the job's frames from a given one on.
  void run(Executable& executable, const Job& job, const std::function<SourceArgs(Int64 frame)>& source_from) const;

 private:
  int channels_;
  bool folds_frames_;
  int most_parts_;  // For each channel.
  std::shared_ptr<float> parts_;
  std::shared_ptr<double> totals_;
  std::unique_ptr<Merger<JoinArgs>> joiner_;
};

}  // namespace spectral
