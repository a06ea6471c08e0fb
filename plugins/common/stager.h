// Brings a run's input to where its plan can read it.
#pragma once

#include <span>
#include <vector>

#include "common/blocks.h"

namespace spectral::gst {

using Bytes = std::span<const std::byte>;

class Stager {
 public:
  // For `gpu` and its `stream`, or for the CPU.
  explicit Stager(const std::shared_ptr<Gpu>& gpu = nullptr, void* stream = nullptr);

  // An address at which the plan finds `pieces` one after another. They are on the GPU `home`, or else on the host.
  // Nothing is copied if one piece is in the right place. The pieces must stay until finish().
  const std::byte* place(std::span<const Bytes> pieces, const std::shared_ptr<Gpu>& home);
  const std::byte* place(Bytes piece, const std::shared_ptr<Gpu>& home) { return place({&piece, 1}, home); }

  // Waits for the stream, takes back all that was placed, and returns its size.
  std::size_t finish();

 private:
  std::byte* hold(const BlockPool& pool, std::size_t bytes);
  const std::byte* gather(std::span<const Bytes> pieces, std::size_t bytes, const std::shared_ptr<Gpu>& home);
  const std::byte* upload(std::span<const Bytes> pieces, std::size_t bytes);

  std::shared_ptr<Gpu> gpu_;
  void* stream_;
  BlockPool host_;
  BlockPool pinned_;
  BlockPool device_;
  std::vector<std::shared_ptr<std::byte>> held_;
  std::size_t placed_ = 0;
};

}  // namespace spectral::gst
