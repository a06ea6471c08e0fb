// Puts tiles back into their picture.
#pragma once

#include <spectral/overlap_add.h>

#include "origin/origin.h"
#include "origin/processor.h"

namespace spectral::gst {

class PictureRebuilder {
 public:
  PictureRebuilder(const Tiles& tiles, const Layout& layout, const std::shared_ptr<Gpu>& gpu)
      : tiles_(tiles), frame_bytes_(layout.frame_bytes()), adder_(tiles, layout, gpu) {}

  const Tiles& tiles() const { return tiles_; }
  // `on` has the constructor's GPU.
  Block add(const PictureOrigin& origin, const Block& rows, Processor& on);

 private:
  Tiles tiles_;
  std::size_t frame_bytes_;
  PictureOverlapAdd adder_;
};

}  // namespace spectral::gst
