#pragma once

#include "stream/blocks.h"

namespace spectral {
inline namespace internal {

enum class ConsumerStreams { legacy_default, all };

// Waits for work that an array library may have queued on `block`, if that is on a GPU. It waits in the block's own
// context and in the device's primary one, which those libraries use also for memory that a decoder's context owns.
SPECTRAL_API void await_consumers(const Block& block, ConsumerStreams streams) noexcept;

}  // namespace internal
}  // namespace spectral
