#include "stream/blocks.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <new>

#include "stream/caller_stream.h"

namespace spectral {
inline namespace internal {
namespace {

constexpr std::size_t kMaxSpares = 8;
constexpr std::align_val_t kAlignment{64};

// At most a quarter more, so that sizes which differ a little share blocks.
std::size_t rounded(std::size_t bytes) {
  const std::size_t grain = std::max<std::size_t>(64, std::bit_floor(bytes) / 4);
  return (bytes / grain + 1) * grain;
}

}  // namespace

BlockPool::Spare BlockPool::find_or_allocate(std::size_t bytes) const {
  {
    const std::scoped_lock lock(shelf_->mutex);
    std::vector<Spare>& spares = shelf_->spares;
    const auto fits = std::find_if(spares.rbegin(), spares.rend(), [&](const Spare& spare) {
      return spare.bytes >= bytes && spare.bytes / 4 <= rounded(bytes);
    });
    if (fits != spares.rend()) {
      Spare spare = std::move(*fits);
      spares.erase(std::next(fits).base());
      return spare;
    }
  }
  bytes = rounded(bytes);
  if (kind_ == Kind::device) return {gpu_->allocate(bytes), bytes};
  if (kind_ == Kind::pinned) return {gpu_->allocate_pinned(bytes), bytes};
  return {{static_cast<std::byte*>(operator new(bytes, kAlignment)),
           [](std::byte* data) { operator delete(data, kAlignment); }},
          bytes};
}

std::shared_ptr<std::byte> BlockPool::take(std::size_t bytes) const {
  Spare spare = find_or_allocate(bytes);
  std::byte* const data = spare.data.get();
  // Freeing device memory waits for the GPU, which a caller's stream must not. So its results of one size all stay.
  const bool keeps_alike = kind_ == Kind::device && CallerStream::on(gpu_);
  return {data, [spare = std::move(spare), home = std::weak_ptr(shelf_), keeps_alike](std::byte*) mutable {
            const std::shared_ptr<Shelf> shelf = home.lock();
            if (!shelf) return;
            const std::scoped_lock lock(shelf->mutex);
            std::vector<Spare>& spares = shelf->spares;
            if (spares.size() >= kMaxSpares && !(keeps_alike && spares.front().bytes == spare.bytes))
              spares.erase(spares.begin());
            spares.push_back(std::move(spare));
          }};
}

void copy_rows(const Transfer& transfer, const std::shared_ptr<Gpu>& gpu, void* stream) {
  if (gpu) return gpu->copy(transfer, stream);
  for (std::size_t row = 0; row < transfer.rows; ++row) {
    std::memcpy(static_cast<std::byte*>(transfer.to) + row * transfer.to_stride,
                static_cast<const std::byte*>(transfer.from) + row * transfer.from_stride, transfer.bytes);
  }
}

// Not on a stream that computes, so that a download in one thread overlaps the next upload in another.
void copy_now(const Transfer& transfer, const std::shared_ptr<Gpu>& gpu) {
  if (transfer.bytes == 0) return;
  void* const stream = CallerStream::on(gpu).value_or(kThreadStream);
  copy_rows(transfer, gpu, stream);
  if (gpu) gpu->synchronize(stream);
}

void copy_within(const Transfer& transfer, const std::shared_ptr<Gpu>& gpu) {
  const std::optional<void*> stream = CallerStream::on(gpu);
  stream ? copy_rows(transfer, gpu, *stream) : copy_now(transfer, gpu);
}

Block duplicate(const Block& block, std::size_t bytes, const BlockPool& pool) {
  const std::shared_ptr<std::byte> copy = block.gpu ? block.gpu->allocate(bytes) : pool.take(bytes);
  copy_now({copy.get(), block.data.get(), bytes}, block.gpu);
  return {copy, block.gpu};
}

Block download(const Computed& result, std::size_t bytes) {
  if (!result.block.gpu) return result.block;
  const std::shared_ptr<const BlockPool> pool = bytes > kSmallBytes ? result.downloads.lock() : nullptr;
  const std::shared_ptr<std::byte> copy = pool ? pool->take(bytes) : BlockPool().take(bytes);
  copy_now({copy.get(), result.block.data.get(), bytes}, result.block.gpu);
  return {copy};
}

}  // namespace internal
}  // namespace spectral
