// The frames that go into a Stream or come out of it.
#pragma once

#include <spectral/gpu.h>
#include <spectral/layout.h>

#include <cstddef>
#include <cstdint>
#include <memory>

namespace spectral {

// Bytes on the host, or on `gpu` if that is set. They do not change while anyone holds them.
struct Block {
  std::shared_ptr<const std::byte> data;
  std::shared_ptr<Gpu> gpu{};
};

inline namespace internal {
class Contents;
struct SourceCopy;
struct Provenance;
}  // namespace internal

// Consecutive frames. They are computed once, when they are first read: a batch that is pushed into another stream
// before that runs in one kernel with that stream's steps. Copies share the result, and any thread may read it.
struct Batch {
  std::shared_ptr<const Layout> layout;
  std::int64_t first_frame = 0;  // Since the stream's start or its last break. The samples of a signal count as frames.
  std::int64_t frames = 0;
  bool follows_gap = false;  // Whether the samples of an OverlapAdd do not go on from the last ones.

  // The library's own.
  std::shared_ptr<Contents> contents{};
  std::shared_ptr<const SourceCopy> source{};
  std::shared_ptr<const Provenance> provenance{};

  std::size_t bytes() const { return layout ? static_cast<std::size_t>(frames * layout->frame_bytes()) : 0; }
  // Where they were computed, and complete on return. Peaks and averages are always on the host.
  SPECTRAL_API Block block() const;
  SPECTRAL_API Block on_host() const;
  // `count` of the frames, from `index` on.
  SPECTRAL_API Batch slice(std::int64_t index, std::int64_t count) const;
};

// Rows that lie in `block`, without a copy.
SPECTRAL_API Batch make_batch(std::shared_ptr<const Layout> layout, Block block, std::int64_t frames);

}  // namespace spectral
