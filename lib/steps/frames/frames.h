// Frames of a signal as a source of rows.
#pragma once

#include <spectral/recipe.h>

#include <vector>

#include "steps/frames/samples.h"

namespace spectral {

struct FrameSource {
  FrameShape shape;
  std::vector<float> window;  // Includes the scale of the sample format and of a mix. One value unless `windowed`.
  std::vector<int> channels;

  bool operator==(const FrameSource&) const = default;
};

inline Int64 row_bytes(const FrameSource& source) { return Int64{4} * source.shape.fft_size * source.shape.parts; }

Layout source_layout(const Frames& frames);
FrameSource frame_source(const Frames& frames);

// Reads finished 1-D frames of `layout` as they are.
FrameSource dense_frame_source(const Layout& layout);

}  // namespace spectral
