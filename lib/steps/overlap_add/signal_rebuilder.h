// Puts frames back into their signal, with no seam where the framing or the filter changes.
#pragma once

#include <optional>

#include "steps/overlap_add/crossfade.h"

namespace spectral {

class SignalRebuilder {
 public:
  // `count` frames of `layout` from `first` on.
  struct Rows {
    const Layout& layout;
    std::int64_t first = 0;
    std::int64_t count = 0;
    Block block;
    std::shared_ptr<const Provenance> provenance;
  };

  // The samples that `rows` complete.
  Samples add(const SignalCopy& source, const Rows& rows, bool rings_out, Workspace& on);
  void move_to(const std::shared_ptr<Gpu>& gpu);

 private:
  // What lasts until the signal breaks.
  struct Stretch {
    std::uint64_t number;
    std::optional<std::int64_t> base;              // Of the synthesis' framing, while that has begun and is live.
    std::shared_ptr<const Provenance> provenance;  // Of the synthesis' last frames.
    std::optional<Crossfade> crossfade;
    std::int64_t position = 0;  // No sample before this is to leave.
    bool has_gap = true;        // Before that one.
  };

  bool is_changed(const SignalCopy& source, const Rows& rows) const;
  bool continue_synthesis(const SignalCopy& source, const Rows& rows);
  Samples synthesize(const SignalCopy& source, const Rows& rows, Workspace& on);
  Samples not_yet_given(const SignalCopy& source, Samples samples);

  std::optional<Stretch> stretch_;
  std::optional<Synthesis> synthesis_;  // Kept from stretch to stretch.
};

}  // namespace spectral
