#pragma once

#include <array>
#include <memory>

#include "stream/blocks.h"

namespace spectral {
inline namespace internal {

// Sends the input of batches to a GPU before anything reads them, so that uploads overlap the work on earlier batches.
class Uploader {
 public:
  // Returns at once. It does nothing if the input is on a GPU already, or if several batches still wait to be read.
  SPECTRAL_API void start(Batch& batch, const std::shared_ptr<Gpu>& gpu);

 private:
  struct Lane;
  class Uploaded;

  std::array<std::shared_ptr<Lane>, 3> lanes_;
};

}  // namespace internal
}  // namespace spectral
