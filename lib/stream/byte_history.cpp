#include "stream/byte_history.h"

#include <algorithm>

namespace spectral {
namespace {

constexpr std::size_t kBlockBytes = 960 << 10;

}  // namespace

std::vector<Bytes> pieces_of(const std::vector<Chunk>& chunks, std::int64_t begin, std::int64_t end) {
  std::vector<Bytes> pieces;
  for (const Chunk& chunk : chunks) {
    const std::int64_t from = std::max(begin, chunk.begin);
    const std::int64_t to = std::min(end, chunk.end);
    if (from < to) pieces.emplace_back(chunk.data.get() + (from - chunk.begin), to - from);
  }
  return pieces;
}

void ByteHistory::pin_for(const std::shared_ptr<Gpu>& gpu) {
  if (!home_ && std::exchange(gpu_, gpu) != gpu)
    pool_ = BlockPool(gpu ? BlockPool::Kind::pinned : BlockPool::Kind::host, gpu);
}

std::span<std::byte> ByteHistory::grow(std::size_t bytes) {
  if (bytes == 0) return {};
  bool continues = !chunks_.empty() && !chunks_.back().borrowed;
  if (room_.size() < bytes) {
    block_ = pool_.take(std::max(bytes, kBlockBytes));
    room_ = {block_.get(), std::max(bytes, kBlockBytes)};
    continues = false;
  }
  if (!continues) chunks_.push_back({{block_, room_.data()}, size_, size_, false, home_});
  chunks_.back().end = size_ += static_cast<std::int64_t>(bytes);
  return std::exchange(room_, room_.subspan(bytes)).first(bytes);
}

void ByteHistory::append(const std::vector<Chunk>& chunks, std::int64_t begin, std::int64_t end) {
  for (const Bytes piece : pieces_of(chunks, begin, end)) std::ranges::copy(piece, grow(piece.size()).begin());
}

void ByteHistory::borrow(const Block& data, std::size_t bytes) {
  if (data.gpu && !std::exchange(home_, data.gpu)) pool_ = BlockPool(BlockPool::Kind::device, home_);
  const std::int64_t begin = std::exchange(size_, size_ + static_cast<std::int64_t>(bytes));
  chunks_.push_back({data.data, begin, size_, true, home_});
}

std::vector<Chunk> ByteHistory::share(std::int64_t begin, std::int64_t end) const {
  std::vector<Chunk> shared;
  std::ranges::copy_if(chunks_, std::back_inserter(shared),
                       [&](const Chunk& chunk) { return chunk.end > begin && chunk.begin < end; });
  return shared;
}

void ByteHistory::trim(std::int64_t begin) {
  while (!chunks_.empty() && chunks_.front().end <= begin) chunks_.pop_front();
  if (chunks_.empty() || !chunks_.back().borrowed) return;
  const Chunk borrowed = std::move(chunks_.back());
  chunks_.pop_back();
  size_ = std::max(begin, borrowed.begin);
  const Bytes rest(borrowed.data.get() + (size_ - borrowed.begin), borrowed.end - size_);
  copy_within({grow(rest.size()).data(), rest.data(), rest.size()}, home_);
}

void ByteHistory::clear(std::int64_t size) {
  chunks_.clear();
  size_ = size;
}

}  // namespace spectral
