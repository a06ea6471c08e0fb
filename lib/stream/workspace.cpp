#include "stream/workspace.h"

#include <algorithm>
#include <cstring>

namespace spectral {
namespace {

// Pageable memory goes through pinned memory in chunks, each of which is on its way while the next is copied.
constexpr std::size_t kChunkBytes = 512 << 10;
// Under this, a copy costs less than a transfer of its own.
constexpr std::size_t kDirectBytes = 64 << 10;

}  // namespace

Workspace::Workspace(const std::shared_ptr<Gpu>& gpu)
    : gpu_(gpu),
      stream_(gpu ? gpu->create_stream() : nullptr),
      pinned_(BlockPool::Kind::pinned, gpu),
      device_(BlockPool::Kind::device, gpu),
      results_(gpu ? BlockPool::Kind::device : BlockPool::Kind::host, gpu),
      downloads_(std::make_shared<BlockPool>(BlockPool::Kind::pinned, gpu)) {}

Computed Workspace::room_for_result(std::size_t bytes, bool on_host) const {
  if (gpu_ && on_host && !CallerStream::on(gpu_)) return {{downloads_->take(bytes)}};
  return {{results_.take(bytes), gpu_}, downloads_};
}

std::byte* Workspace::hold(const BlockPool& pool, std::size_t bytes) {
  return in_use_.emplace_back(pool.take(bytes)).get();
}

const std::byte* Workspace::place(std::span<const Bytes> pieces, const std::shared_ptr<Gpu>& home) {
  std::size_t bytes = 0;
  for (const Bytes piece : pieces) bytes += piece.size();
  placed_ += bytes;
  if (bytes == 0) return nullptr;
  if (pieces.size() == 1 && home == gpu_) return pieces[0].data();
  if (gpu_ && home == gpu_) return join(pieces, bytes);
  if (gpu_ && !home) return upload(pieces, bytes);
  const Bytes gathered{gather(pieces, bytes, home), bytes};
  return gpu_ ? upload({&gathered, 1}, bytes) : gathered.data();
}

const std::byte* Workspace::gather(std::span<const Bytes> pieces, std::size_t bytes, const std::shared_ptr<Gpu>& home) {
  std::byte* const block = hold(host_, bytes);
  for (std::byte* to = block; const Bytes piece : pieces) {
    if (home) {
      home->copy({to, piece.data(), piece.size()}, kThreadStream);
    } else {
      std::copy_n(piece.data(), piece.size(), to);
    }
    to += piece.size();
  }
  if (home) home->synchronize(kThreadStream);
  return block;
}

const std::byte* Workspace::join(std::span<const Bytes> pieces, std::size_t bytes) {
  std::byte* const block = hold(device_, bytes);
  for (std::byte* to = block; const Bytes piece : pieces)
    gpu_->copy({std::exchange(to, to + piece.size()), piece.data(), piece.size()}, stream());
  return block;
}

const std::byte* Workspace::upload(std::span<const Bytes> pieces, std::size_t bytes) {
  has_uploaded_ = true;
  std::byte* const block = hold(device_, bytes);
  std::byte* bounce = nullptr;  // Mirrors the block from `base` on.
  std::size_t base = 0;
  std::size_t done = 0;
  std::size_t sent = 0;
  const auto send = [&] {
    if (done > sent) gpu_->copy({block + sent, bounce + (sent - base), done - sent}, stream());
    sent = done;
  };
  const auto is_direct = [&](Bytes piece) {
    return piece.size() >= kDirectBytes && gpu_->is_pinned(piece.data()) && gpu_->is_pinned(&piece.back());
  };
  for (std::size_t index = 0; Bytes piece : pieces) {
    ++index;
    if (is_direct(piece)) {
      send();
      gpu_->copy({block + done, piece.data(), piece.size()}, stream());
      sent = done += piece.size();
      bounce = nullptr;
      continue;
    }
    if (bounce == nullptr) {
      std::size_t run = piece.size();
      for (std::size_t later = index; later < pieces.size() && !is_direct(pieces[later]); ++later)
        run += pieces[later].size();
      bounce = hold(pinned_, run);
      base = done;
    }
    while (!piece.empty()) {
      const std::size_t count = std::min(piece.size(), kChunkBytes);
      std::memcpy(bounce + (done - base), piece.data(), count);
      piece = piece.subspan(count);
      done += count;
      if (done - sent >= kChunkBytes) send();
    }
  }
  send();
  return block;
}

std::size_t Workspace::finish() {
  if (gpu_ && (std::exchange(has_uploaded_, false) || !CallerStream::on(gpu_))) gpu_->synchronize(stream());
  in_use_.clear();
  return std::exchange(placed_, 0);
}

}  // namespace spectral
