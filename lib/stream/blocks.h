// Memory that is reused, because allocating on a GPU, pinning and touching fresh pages all cost more than an FFT.
#pragma once

#include <spectral/batch.h>

#include <cstddef>
#include <memory>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

namespace spectral {

// CUDA's handle for a stream that each thread has to itself.
inline void* const kThreadStream = reinterpret_cast<void*>(2);  // NOLINT(performance-no-int-to-ptr)

using Bytes = std::span<const std::byte>;

// The same memory, from `bytes` further on.
inline Block advanced(const Block& block, std::ptrdiff_t bytes) {
  return {{block.data, block.data.get() + bytes}, block.gpu};
}

inline namespace internal {

// Thread-safe. Its blocks may outlive it.
class BlockPool {
 public:
  enum class Kind { host, pinned, device };

  explicit BlockPool(Kind kind = Kind::host, std::shared_ptr<Gpu> gpu = nullptr) : kind_(kind), gpu_(std::move(gpu)) {}

  // Aligned to 64 bytes.
  SPECTRAL_API std::shared_ptr<std::byte> take(std::size_t bytes) const;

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

// Either side may be on `gpu`, and then the copy is only queued.
SPECTRAL_API void copy_rows(const Transfer& transfer, const std::shared_ptr<Gpu>& gpu, void* stream);

// A copy of `block` in the same place, which is complete on return. On the host it comes from `pool`.
SPECTRAL_API Block duplicate(const Block& block, std::size_t bytes, const BlockPool& pool = BlockPool());

// As copy_rows(), but complete on return.
void copy_now(const Transfer& transfer, const std::shared_ptr<Gpu>& gpu);
// Likewise, with both sides on `gpu` or both on the host. On a caller's stream it is only queued.
void copy_within(const Transfer& transfer, const std::shared_ptr<Gpu>& gpu);

// The result of a task.
struct Computed {
  Block block;
  std::weak_ptr<const BlockPool> downloads{};  // Pinned memory to download it to, while its maker lives.

  // For its maker.
  std::byte* writable() const { return const_cast<std::byte*>(block.data.get()); }
};

// Results up to this size end in ordinary memory, so that an application can keep any number of them cheaply.
constexpr std::size_t kSmallBytes = 64 << 10;

// `result` on the host.
SPECTRAL_API Block download(const Computed& result, std::size_t bytes);

}  // namespace internal

}  // namespace spectral
