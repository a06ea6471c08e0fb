#include "cuda/kernel_source.h"

namespace spectral::cuda {

LoadPiece load_piece(const CrossSource& source) {
  LoadPiece piece{{"steps/correlate/load.cuh", text("CrossLoad<", constant("CrossShape", source.shape), ">")}};
  piece.tile_width = source.shape.dimensions == 2 ? source.shape.bins.transform.width : 0;
  piece.holds_bins = true;
  return piece;
}

}  // namespace spectral::cuda
