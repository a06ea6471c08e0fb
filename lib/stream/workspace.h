#pragma once

#include <span>
#include <vector>

#include "stream/blocks.h"
#include "stream/caller_stream.h"

namespace spectral {

// The CPU or a GPU, with a CUDA stream and with memory for the input and the results of jobs there.
class Workspace {
 public:
  explicit Workspace(const std::shared_ptr<Gpu>& gpu = nullptr);

  const std::shared_ptr<Gpu>& gpu() const { return gpu_; }
  void* stream() const { return CallerStream::on(gpu_).value_or(stream_.get()); }

  // An address at which a job finds `pieces` one after another. They are on the GPU `home`, or else on the host.
  // Nothing is copied if one piece is in the right place. The pieces must stay until finish().
  const std::byte* place(std::span<const Bytes> pieces, const std::shared_ptr<Gpu>& home);
  const std::byte* place(const Block& block, std::size_t bytes) {
    const Bytes piece(block.data.get(), bytes);
    return place({&piece, 1}, block.gpu);
  }

  // Memory that a job here can write: on its device, or else `on_host`, unless the caller has a stream.
  Computed room_for_result(std::size_t bytes, bool on_host = false) const;

  // Waits for the stream, unless it is the caller's and nothing was uploaded. Takes back all that was placed, and
  // returns its size.
  std::size_t finish();

 private:
  std::byte* hold(const BlockPool& pool, std::size_t bytes);
  const std::byte* gather(std::span<const Bytes> pieces, std::size_t bytes, const std::shared_ptr<Gpu>& home);
  const std::byte* join(std::span<const Bytes> pieces, std::size_t bytes);
  const std::byte* upload(std::span<const Bytes> pieces, std::size_t bytes);

  std::shared_ptr<Gpu> gpu_;
  std::shared_ptr<void> stream_;
  BlockPool host_;  // These three are for input.
  BlockPool pinned_;
  BlockPool device_;
  BlockPool results_;
  std::shared_ptr<BlockPool> downloads_;
  std::vector<std::shared_ptr<std::byte>> in_use_;
  std::size_t placed_ = 0;
  bool has_uploaded_ = false;
};

}  // namespace spectral
