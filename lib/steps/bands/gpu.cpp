#include "cuda/kernel_source.h"

namespace spectral::cuda {

StepPiece step_piece(const BandStage& stage) {
  const BandShape& shape = stage.shape;
  // A team has registers and shared memory for about twice as many bands as bins.
  return {{"steps/bands/bands.cuh", text("BandStep<", constant("BandShape", shape), ">")},
          divide_up(shape.bands, 2),
          std::nullopt,
          shape.bands,
          shape.bands <= 2 * shape.bins};
}

}  // namespace spectral::cuda
