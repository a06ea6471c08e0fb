// What frames were cut from, and what they have been through since. An overlap-add needs both.
#pragma once

#include <variant>

#include "steps/frames/frames.h"
#include "stream/byte_history.h"
#include "stream/pictures.h"

namespace spectral {
inline namespace internal {

// A stretch is a part of a signal without a break. Its framing may change on the way.
struct SignalCopy {
  Frames frames;
  std::uint64_t stretch = 0;    // Another number after each break.
  std::int64_t base = 0;        // Where in the stretch this framing began. All below counts from there.
  std::vector<Chunk> chunks{};  // From the first sample that the frames to come can touch.
  std::int64_t length = 0;
  std::int64_t first_frame = 0;  // The frames that this copy goes with.
  std::int64_t count = 0;
  bool is_reframed = false;  // Whether they take the signal to end here, though it goes on with another framing.
  bool ended = false;        // Then there are no frames, and the next copy starts another stretch or framing.

  std::int64_t stride() const { return sample_stride(frames.signal); }
  // The first byte that `chunks` hold.
  std::int64_t first_byte() const { return chunks.empty() ? length * stride() : chunks[0].begin; }
};

struct PictureCopy {
  Tiles tiles;
  PictureArrangement arrangement;
  Block pixels;
};

struct SourceCopy {
  std::variant<SignalCopy, PictureCopy> part;
};

// All the steps that a signal's frames have been through, in any stream. With it, an overlap-add can go on with the
// earlier settings for as long as it takes to fade to new ones.
struct Provenance {
  std::vector<Step> steps;
  std::uint64_t revision = 0;  // Rises with each change of their settings, but for those from frame to frame.
};

}  // namespace internal
}  // namespace spectral
