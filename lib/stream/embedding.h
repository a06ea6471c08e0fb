// What the GStreamer elements need of a Stream besides its public calls. Each element has a stream of one step.
#pragma once

#include <spectral/stream.h>

#include <string>
#include <vector>

#include "core/description.h"
#include "stream/observer.h"
#include "stream/pictures.h"

namespace spectral {
inline namespace internal {

struct Embedding {
  Placement placement;   // What the stream insists on. Steps that disagree on this do not share a kernel.
  Placement fallback{};  // For what all steps of a kernel leave open.
  std::string name{};    // In place of the names of the stream's steps.
  std::shared_ptr<Observer> observer{};
  bool copies_source = false;  // Whether batches carry a SourceCopy, for a stream further on.
  bool can_batch = false;      // Whether small pieces of input would come as large ones on a GPU.
};

// The values of a setting for each frame of a batch. With NaN it keeps the value of the frame before.
struct Curve {
  const Setting* setting;
  std::vector<double> values;
};

struct StreamAccess {
  SPECTRAL_API static void embed(Stream& stream, const Embedding& embedding);
  // The GPU that input on the host goes to, as far as is known.
  SPECTRAL_API static std::shared_ptr<Gpu> input_gpu(Stream& stream);
  // Pushes a copy of a whole picture, which is arranged as an overlap-add's result is to be.
  SPECTRAL_API static void push_copy(Stream& stream, const std::vector<Plane>& planes,
                                     const PictureArrangement& arrangement);
  // Pushes one frame or more, with settings of the first step that change from frame to frame. A frame whose values
  // cannot work keeps those of the frame before, which then stand in `curves`. Returns why the last such frame did, or
  // nothing.
  SPECTRAL_API static std::string push_controlled(Stream& stream, Batch rows, std::vector<Curve>& curves);
};

}  // namespace internal
}  // namespace spectral
