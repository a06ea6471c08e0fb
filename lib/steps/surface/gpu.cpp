#include "cuda/kernel_source.h"

namespace spectral::cuda {

StepPiece step_piece(const SurfaceStage& stage) {
  const SurfaceShape& shape = stage.shape;
  const int length = shape.width * shape.height;
  const int taken = divide_up(std::min(shape.max_peaks, length), 2);
  TeamShape team = reading_team(length);
  team.pitch = taken;
  return {{"steps/surface/surface.cuh", text("SurfaceStep<", constant("SurfaceShape", shape), ">")},
          divide_up((shape.width | 1) * shape.height, shape.is_complex ? 1 : 2) + taken,
          team};
}

}  // namespace spectral::cuda
