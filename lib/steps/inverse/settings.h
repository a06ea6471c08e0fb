#pragma once

namespace spectral {

// Complex bins back to the frames that they came from. Bins that were cut off count as zeros.
struct Ifft {
  bool operator==(const Ifft&) const = default;
};

}  // namespace spectral
