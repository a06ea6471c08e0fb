#pragma once

#include "core/definition.h"

namespace spectral {

// Of one pass.
inline Tiles piv_tiles(const Piv& piv, const Picture& picture, int side) {
  return {.picture = picture, .tile_width = side, .overlap = piv.overlap, .remove_mean = true};
}

std::unique_ptr<Routine> make_velocimeter(const Piv& piv, const Tiles& tiles, PassRunner& on);

}  // namespace spectral
