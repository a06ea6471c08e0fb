// The part of a byte stream that is still needed. Bytes never move or change, so tasks can share them.
#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "stream/blocks.h"

namespace spectral {

struct Chunk {
  std::shared_ptr<const std::byte> data;
  std::int64_t begin = 0;  // In the stream.
  std::int64_t end = 0;
  bool borrowed = false;
  std::shared_ptr<Gpu> gpu{};  // Where it lies, if not on the host. The chunks of one history lie in one place.
};

// Bytes [begin, end) of `chunks`, in order.
std::vector<Bytes> pieces_of(const std::vector<Chunk>& chunks, std::int64_t begin, std::int64_t end);
inline std::shared_ptr<Gpu> home_of(const std::vector<Chunk>& chunks) {
  return chunks.empty() ? nullptr : chunks[0].gpu;
}

class ByteHistory {
 public:
  std::int64_t size() const { return size_; }

  // Keeps bytes to come in memory that `gpu` reads directly, if there is one.
  void pin_for(const std::shared_ptr<Gpu>& gpu);

  // Appends `bytes` bytes, which the caller fills in before anyone reads them.
  std::span<std::byte> grow(std::size_t bytes);
  // Appends a copy of bytes [begin, end) of `chunks`.
  void append(const std::vector<Chunk>& chunks, std::int64_t begin, std::int64_t end);
  // Appends bytes of someone else's without a copy, until the next trim(). If they lie on a GPU, so must all others.
  void borrow(const Block& data, std::size_t bytes);

  // The chunks that hold bytes [begin, end).
  std::vector<Chunk> share(std::int64_t begin, std::int64_t end) const;

  // Forgets what lies before `begin`, and copies what is left of anything borrowed.
  void trim(std::int64_t begin);
  // Forgets all, and goes on from byte `size`.
  void clear(std::int64_t size = 0);

 private:
  std::shared_ptr<Gpu> gpu_;
  std::shared_ptr<Gpu> home_;  // Of the chunks.
  BlockPool pool_;
  std::deque<Chunk> chunks_;
  std::shared_ptr<std::byte> block_;  // The one that is being filled.
  std::span<std::byte> room_;
  std::int64_t size_ = 0;
};

}  // namespace spectral
