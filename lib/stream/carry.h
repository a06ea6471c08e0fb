// The one way in which a step keeps state from batch to batch.
#pragma once

#include <array>

#include "core/program.h"
#include "stream/blocks.h"

namespace spectral {

// Bytes that stay on the device that last wrote them. A job reads one copy and writes another, so its threads need no
// order among them, and a job that fails changes nothing.
class Carry {
 public:
  Carry() = default;
  explicit Carry(std::size_t bytes) : bytes_(bytes) {}

  // For a job on `gpu`, or on the CPU if that is null. The state moves there if it lies elsewhere.
  CarryView on(const std::shared_ptr<Gpu>& gpu);
  // That job has taken so many frames, and what it wrote is now the state.
  void advance(Int64 frames);
  // Forgets the state, and keeps the memory.
  void reset() { frames_ = 0; }

  // The state where it lies, and on the host, until the next job. All jobs have finished.
  Block block() const { return {copies_[0], gpu_}; }
  Block read() const { return download({block()}, bytes_); }
  std::byte* edit() { return reinterpret_cast<std::byte*>(const_cast<Byte*>(on(nullptr).earlier)); }

 private:
  std::size_t bytes_ = 0;
  std::shared_ptr<Gpu> gpu_;
  std::array<std::shared_ptr<std::byte>, 2> copies_;  // The state, and the room for the next.
  Int64 frames_ = 0;
};

}  // namespace spectral
