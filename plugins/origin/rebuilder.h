// Puts rows back into their origin, on one processor.
#pragma once

#include <spectral/overlap_add.h>

#include <optional>

#include "origin/origin.h"

namespace spectral::gst {

class Rebuilder {
 public:
  // Goes on on `gpu`, or on the CPU, which is where a signal starts. True if that is a change.
  bool use(const std::shared_ptr<Gpu>& gpu);

  // The samples that `count` frames from `first` on complete, with their times; or null.
  Buffer add(const SignalOrigin& origin, const Layout& layout, bool rings_out, const Block& rows, std::int64_t first,
             std::int64_t count);
  Block add(const PictureOrigin& origin, const Layout& layout, const Block& rows);

  // Forgets the sums that later frames would have added to.
  void reset() { signal_.reset(); }

 private:
  struct Processor {
    std::shared_ptr<Gpu> gpu;
    std::shared_ptr<void> stream;
    Stager stager;
    BlockPool results;
    std::shared_ptr<BlockPool> landing;
  };
  struct SignalPart {
    Frames frames;
    Layout layout;
    bool rings_out;
    SignalOverlapAdd adder;
    std::int64_t position = -1;
  };
  struct PicturePart {
    Tiles tiles;
    PictureOverlapAdd adder;
  };

  std::optional<Processor> on_;
  std::optional<SignalPart> signal_;
  std::optional<PicturePart> picture_;
};

}  // namespace spectral::gst
