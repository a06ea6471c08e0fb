#pragma once

namespace spectral {

enum class Ringing { drop, keep };

// Frames or tiles back into the signal or picture that they were cut from, as the last step of a Stream. A picture
// leaves as its planes, one after another and without padding.
struct OverlapAdd {
  Ringing tail = Ringing::drop;  // What becomes of a FIR filter's response past the signal's end.

  bool operator==(const OverlapAdd&) const = default;
};

}  // namespace spectral
