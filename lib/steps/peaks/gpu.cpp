#include "cuda/kernel_source.h"

namespace spectral::cuda {

StepPiece step_piece(const PeakStage& stage) {
  const int bins = row_bins(stage.shape.bins);
  const int taken = divide_up(most_peaks(stage.shape), 2);
  TeamShape team = reading_team(bins);
  team.pitch = taken;
  return {{"steps/peaks/peaks.cuh", text("PeakStep<", constant("PeakShape", stage.shape), ">")}, bins + taken, team};
}

}  // namespace spectral::cuda
