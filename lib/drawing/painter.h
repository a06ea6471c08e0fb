#pragma once

#include "core/pass.h"
#include "drawing/strokes.h"
#include "stream/source_copy.h"
#include "stream/workspace.h"

namespace spectral {
inline namespace internal {

// The two kernels, in their order.
std::array<PassCode, 2> paint_code(PixelWord word);

// Draws on pictures that lie on a GPU, without bringing them to the host.
class Painter {
 public:
  // For pictures like this one, on its GPU.
  SPECTRAL_API Painter(const PictureCopy& picture, const ColourCoding& coding);

  const std::shared_ptr<Gpu>& gpu() const { return workspace_.gpu(); }

  // The picture in BGRx with the drawing on it, complete on return.
  SPECTRAL_API Batch paint(const PictureCopy& picture, const Drawing& drawing);

 private:
  Workspace workspace_;
  PaintArgs args_;
  std::shared_ptr<const Layout> layout_;
  std::shared_ptr<std::byte> depths_;
  PassLauncher trace_;
  PassLauncher colour_;
};

}  // namespace internal
}  // namespace spectral
