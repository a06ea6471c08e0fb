#include "cuda/kernel_source.h"

namespace spectral::cuda {

LoadPiece load_piece(const TileSource& source) {
  const TileShape& shape = source.shape;
  std::vector<float> window = source.window_y;
  window.insert(window.end(), source.window_x.begin(), source.window_x.end());
  return {{"steps/tiles/load.cuh", text("TileLoad<", constant("TileShape", shape), ">")},
          std::move(window),
          {},
          shape.x.fft_size,
          shape.remove_mean != 0,
          shape.x.size};
}

}  // namespace spectral::cuda
