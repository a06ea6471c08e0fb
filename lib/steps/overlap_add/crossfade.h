// The passage from a signal's earlier settings to its present ones.
#pragma once

#include <deque>

#include "steps/overlap_add/synthesis.h"

namespace spectral {

// Each *voice* is the signal by one set of settings, and fades in over those before it. The last comes from the
// steps before and is *live*. The others are continuations.
class Crossfade {
 public:
  // The output goes on with sample `position`, which is the next of `first`.
  Crossfade(const Signal& signal, Continuation first, std::int64_t position);

  // The live voice starts, and has every sample right from `settled` on.
  void start_live(std::int64_t settled);
  // Whether the live voice should go on when it is no longer live. Of changes in quick succession, some are never
  // heard.
  bool wants_live() const;
  // Without a continuation, the live voice is dropped.
  void end_live(std::optional<Continuation> continuation);

  // Takes the next of the source and of the live voice, and returns what all voices have reached. Nothing is returned
  // if either has a gap, and then the crossfade is of no more use.
  std::optional<Samples> add(const SignalCopy& source, const Samples& live, bool ended);
  // Whether the output has become the live voice alone.
  bool is_over() const { return voices_.size() == 1 && has_live(); }

 private:
  struct Voice {
    std::optional<Continuation> continuation;
    std::int64_t fade_begin = 0;
    std::optional<std::int64_t> end;  // Of its samples so far,
    std::vector<std::byte> bytes;     // and the last of those.
  };

  bool has_live() const { return !voices_.back().continuation; }
  bool append(Voice& voice, const Samples& samples) const;
  std::int64_t reach(bool ended) const;
  // Silence where the voice has no samples.
  std::vector<std::byte> read(const Voice& voice, std::int64_t end) const;

  Signal signal_;
  std::int64_t stride_;
  std::int64_t fade_length_;
  std::int64_t position_;
  std::deque<Voice> voices_;
};

}  // namespace spectral
