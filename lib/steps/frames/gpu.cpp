#include "cuda/kernel_source.h"

namespace spectral::cuda {

LoadPiece load_piece(const FrameSource& source) {
  const FrameShape& shape = source.shape;
  // A weight for each float of the row, with zeros that make up whole points at both ends.
  std::vector<float> window(shape.windowed ? shape.offset * shape.parts % 2 : 0);
  for (const float weight : source.window) window.insert(window.end(), shape.parts, weight);
  window.push_back(0);
  return {{"steps/frames/load.cuh", text("FrameLoad<", constant("FrameShape", shape), ">")},
          std::move(window),
          source.channels,
          shape.fft_size * shape.parts,
          shape.remove_mean != 0};
}

}  // namespace spectral::cuda
