// Tiles of a picture as a source of rows.
#pragma once

#include <vector>

#include "core/definition.h"
#include "steps/tiles/pixels.h"

namespace spectral {

// Reads the component `number`, times `weight`. It has no address yet.
Tap make_tap(const Picture& picture, int number, double weight);

// One grid.
struct TileSource {
  TileShape shape;
  std::vector<float> window_x;
  std::vector<float> window_y;
  TileArgs args;                    // Without the taps' addresses.
  std::vector<int> tap_components;  // Their numbers in the picture.
  int rows = 0;                     // In a picture; 0 for tiles that lie in memory.
};

// Their numbers in the picture. Here and below, `tiles` is resolved.
inline std::span<const int> components_read(const Tiles& tiles) {
  static constexpr int kFirst[] = {0, 1, 2};
  return !tiles.components.empty() ? tiles.components : std::span(kFirst).first(tiles.picture.rgb ? 3 : 1);
}

std::vector<TileSource> tile_sources(const Tiles& tiles);
TileArgs tile_args(const TileSource& source, const PictureView& view);

// Reads finished 2-D frames of `layout` as they are: as a picture of floats that is one tile wide.
TileSource dense_tile_source(const Layout& layout);

RowSource row_source(const TileSource& source, decltype(RowSource::bind) bind = {});

namespace cpu {
std::unique_ptr<Loader> make_loader(const TileSource& source);
}

}  // namespace spectral
