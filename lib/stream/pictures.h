// Pictures as the input of tasks.
#pragma once

#include <spectral/stream.h>

#include <array>
#include <vector>

#include "stream/blocks.h"

namespace spectral {

class Operand;

// Where the planes of a picture lie in one block.
struct PictureArrangement {
  std::array<std::size_t, 4> offsets{};
  std::array<std::size_t, 4> strides{};
  std::size_t bytes = 0;

  bool operator==(const PictureArrangement&) const = default;
};

struct Plane {
  Block pixels;
  std::int64_t stride = 0;
  std::size_t rows = 0;
};

// The pixels of plane `plane`: their bytes in a line and their lines, with no addresses.
inline Transfer plane_extent(const Picture& picture, int plane) {
  Transfer extent;
  for (const Component& component : picture.components) {
    if (component.plane != plane) continue;
    extent.bytes = std::max(extent.bytes, std::size_t{1} * component.width * component.pixel_stride);
    extent.rows = component.height;
  }
  return extent;
}

// The planes one after another, with no bytes between them or their lines.
PictureArrangement dense_arrangement(const Picture& picture);

// That of a whole picture of so many bytes, as a result.
Layout picture_layout(std::size_t bytes);

PictureView view_of(const std::byte* data, const PictureArrangement& arrangement, const Picture& picture);
// The whole planes that `blocks` are the components of.
std::vector<Plane> planes_of(const PictureBlocks& blocks, const Picture& picture);

// The components that `tiles` reads, where they lie. If there is a `pool`, they are copied to its memory on the host.
std::shared_ptr<const Operand> picture_operand(const Tiles& tiles, const PictureBlocks& blocks, const BlockPool* pool);
std::shared_ptr<const Operand> picture_operand(const Picture& picture, const PictureArrangement& arrangement,
                                               const Block& pixels);

class PictureCopier {
 public:
  // The copy lies on `gpu` if that is set.
  Block copy(const Picture& picture, const std::vector<Plane>& planes, const PictureArrangement& arrangement,
             const std::shared_ptr<Gpu>& gpu);

 private:
  std::shared_ptr<Gpu> gpu_;
  BlockPool pool_;
};

}  // namespace spectral
