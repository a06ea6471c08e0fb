// Puts frames back into their signal, with no seam where the framing or the filter changes.
#pragma once

#include <optional>

#include "origin/crossfade.h"

namespace spectral::gst {

class SignalRebuilder {
 public:
  // `count` frames of `layout` from `first` on.
  struct Rows {
    const Layout& layout;
    std::int64_t first = 0;
    std::int64_t count = 0;
    Block block;
    std::shared_ptr<const Lineage> lineage;
  };

  // The samples that `rows` complete, with their times; or null.
  Buffer add(const SignalOrigin& origin, const Rows& rows, bool rings_out, Processor& on);
  void move_to(const std::shared_ptr<Gpu>& gpu);

 private:
  // What lasts until the signal breaks.
  struct Stretch {
    std::uint64_t number;
    GstClockTimeDiff time;                   // Of its first sample, by the output's timestamps so far.
    std::optional<std::int64_t> base;        // Of the synthesis' framing, while that has begun and is live.
    std::shared_ptr<const Lineage> lineage;  // Of the synthesis' last frames.
    std::optional<Crossfade> crossfade;
    std::int64_t position = 0;  // No sample before this is to leave.
    bool has_gap = true;        // Before that one.
  };

  bool is_changed(const SignalOrigin& origin, const Rows& rows) const;
  bool continue_synthesis(const SignalOrigin& origin, const Rows& rows);
  Samples synthesize(const SignalOrigin& origin, const Rows& rows, Processor& on);
  Buffer to_buffer(const SignalOrigin& origin, Samples samples);

  std::optional<Stretch> stretch_;
  std::optional<Synthesis> synthesis_;  // Kept from stretch to stretch.
};

}  // namespace spectral::gst
