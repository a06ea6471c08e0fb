#include "cuda/mergers.h"

namespace spectral::cuda {

StepPiece step_piece(const FoldStage& stage) {
  return {{"steps/average/fold.cuh", text("FoldStep<", constant("FoldShape", stage.shape), ">")},
          0,
          reading_team(stage.shape.length),
          0,
          stage.shape.is_complex_correlation == 0};
}

KernelSource merge_source(const FoldShape& shape) {
  return plain_source({.threads = kJoinSide * kJoinSide}, "steps/average/fold.cuh", "JoinArgs",
                      text("join_parts<", constant("FoldShape", shape), ">(source)"));
}

}  // namespace spectral::cuda
