// Tiles of a picture as a source of rows.
#pragma once

#include <spectral/plan.h>

#include <vector>

#include "steps/tiles/pixels.h"

namespace spectral {

// One grid.
struct TileSource {
  TileShape shape;
  std::vector<float> window_x;
  std::vector<float> window_y;
  TileArgs args;                    // Without the taps' addresses.
  std::vector<int> tap_components;  // Their numbers in the picture.
  int rows = 0;                     // In a picture; 0 for tiles that lie in memory.

  bool operator==(const TileSource&) const = default;
};

inline Int64 row_bytes(const TileSource& source) {
  return Int64{4} * source.shape.x.fft_size * source.shape.y.fft_size;
}

Layout source_layout(const Tiles& tiles);
std::vector<TileSource> tile_sources(const Tiles& tiles);
TileArgs tile_args(const TileSource& source, const PictureView& view);

// Reads finished 2-D frames of `layout` as they are: as a picture of floats that is one tile wide.
TileSource dense_tile_source(const Layout& layout);

}  // namespace spectral
