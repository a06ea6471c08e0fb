#include "cuda/kernel_source.h"

namespace spectral::cuda {

StepPiece step_piece(const UnfoldStage& stage) {
  const BinShape& bins = stage.shape.bins;
  return {{"steps/inverse/unfold.cuh", text("UnfoldStep<", constant("UnfoldShape", stage.shape), ">")},
          0,
          std::nullopt,
          bins.transform.width * bins.transform.height,
          bins.width == spectrum_width(bins.transform)};
}

}  // namespace spectral::cuda
