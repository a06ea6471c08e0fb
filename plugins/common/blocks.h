// Memory that is reused, because allocating on a GPU, pinning and touching fresh pages all cost more than an FFT.
#pragma once

#include <spectral/gpu.h>

#include <cstddef>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

namespace spectral::gst {

// CUDA's handle for a stream that each thread has to itself.
inline void* const kThreadStream = reinterpret_cast<void*>(2);  // NOLINT(performance-no-int-to-ptr)

class BlockPool;

// Bytes on the host, or on `gpu` if that is set.
struct Block {
  std::shared_ptr<const std::byte> data;
  std::shared_ptr<Gpu> gpu;
  std::weak_ptr<const BlockPool> landing;  // Pinned memory to download them to, while their maker lives.
};

// Thread-safe. Its blocks may outlive it.
class BlockPool {
 public:
  enum class Kind { host, pinned, device };

  explicit BlockPool(Kind kind = Kind::host, std::shared_ptr<Gpu> gpu = nullptr) : kind_(kind), gpu_(std::move(gpu)) {}

  // Aligned to 64 bytes.
  std::shared_ptr<std::byte> take(std::size_t bytes) const;

 private:
  struct Spare {
    std::shared_ptr<std::byte> data;
    std::size_t bytes = 0;
  };
  struct Shelf {
    std::mutex mutex;
    std::vector<Spare> spares;  // The latest last.
  };

  Spare find_or_allocate(std::size_t bytes) const;

  Kind kind_;
  std::shared_ptr<Gpu> gpu_;
  std::shared_ptr<Shelf> shelf_ = std::make_shared<Shelf>();
};

// Results up to this size end in ordinary memory, so that an application can keep any number of them cheaply.
constexpr std::size_t kSmallBytes = 64 << 10;

// Either side may be on `gpu`, and then the copy is only queued.
void copy_rows(const Transfer& transfer, const std::shared_ptr<Gpu>& gpu, void* stream);

// A copy of `block` in the same place, which is complete on return.
Block duplicate(const Block& block, std::size_t bytes);

// `block` on the host.
Block download(const Block& block, std::size_t bytes);

}  // namespace spectral::gst
