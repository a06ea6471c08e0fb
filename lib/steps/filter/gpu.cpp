#include "cuda/kernel_source.h"

namespace spectral::cuda {

StepPiece step_piece(const FilterStage& stage) {
  return {{"steps/filter/filter.cuh", text("FilterStep<", constant("FilterShape", stage.shape), ">")},
          0,
          std::nullopt,
          row_bins(stage.shape.bins)};
}

}  // namespace spectral::cuda
