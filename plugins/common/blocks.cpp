#include "common/blocks.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <new>

namespace spectral::gst {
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
  return {data, [spare = std::move(spare), home = std::weak_ptr(shelf_)](std::byte*) mutable {
            const std::shared_ptr<Shelf> shelf = home.lock();
            if (!shelf) return;
            const std::scoped_lock lock(shelf->mutex);
            if (shelf->spares.size() == kMaxSpares) shelf->spares.erase(shelf->spares.begin());
            shelf->spares.push_back(std::move(spare));
          }};
}

void copy_rows(const Transfer& transfer, const std::shared_ptr<Gpu>& gpu, void* stream) {
  if (gpu) return gpu->copy(transfer, stream);
  for (std::size_t row = 0; row < transfer.rows; ++row) {
    std::memcpy(static_cast<std::byte*>(transfer.to) + row * transfer.to_stride,
                static_cast<const std::byte*>(transfer.from) + row * transfer.from_stride, transfer.bytes);
  }
}

Block duplicate(const Block& block, std::size_t bytes) {
  const std::shared_ptr<std::byte> copy = block.gpu ? block.gpu->allocate(bytes) : BlockPool().take(bytes);
  if (bytes > 0) copy_rows({copy.get(), block.data.get(), bytes}, block.gpu, kThreadStream);
  if (block.gpu) block.gpu->synchronize(kThreadStream);
  return {copy, block.gpu, block.landing};
}

Block download(const Block& block, std::size_t bytes) {
  if (!block.gpu) return block;
  const std::shared_ptr<const BlockPool> pool = bytes > kSmallBytes ? block.landing.lock() : nullptr;
  const std::shared_ptr<std::byte> copy = pool ? pool->take(bytes) : BlockPool().take(bytes);
  // Not on the stream that computes, so that a download behind a queue overlaps the next upload.
  block.gpu->copy({copy.get(), block.data.get(), bytes}, kThreadStream);
  block.gpu->synchronize(kThreadStream);
  return {copy, nullptr};
}

}  // namespace spectral::gst
