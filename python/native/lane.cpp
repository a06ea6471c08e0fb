#include "native/lane.h"

#include <cstring>
#include <thread>

#include "stream/pictures.h"

namespace spectral::python {

std::vector<Piece> cut_into_pieces(Int64 items, Int64 frames, Int64 most) {
  const Int64 together = std::max<Int64>(1, most / std::max<Int64>(frames, 1));
  std::vector<Piece> pieces;
  for (Int64 item = 0; item < items; item += together) {
    for (Int64 first = 0; first < std::max<Int64>(frames, 1); first += most)
      pieces.push_back({item, std::min(together, items - item), first, std::min(most, frames - first)});
  }
  return pieces;
}

Int64 frames_per_piece(const std::vector<Layout>& layouts, const Place& place) {
  constexpr Int64 kCpuBytes = 2 << 20;
  constexpr Int64 kCopiedBytes = 8 << 20;
  constexpr Int64 kGpuBytes = 64 << 20;
  Int64 frame_bytes = 1;
  for (const Layout& layout : layouts) frame_bytes = std::max<Int64>(frame_bytes, layout.frame_bytes());
  const Int64 threads = place.threads > 0 ? place.threads : std::max(1U, std::thread::hardware_concurrency());
  if (!place.gpu) return threads * std::max<Int64>(1, (threads > 1 ? 4 : 1) * kCpuBytes / frame_bytes);
  return std::max<Int64>(1, (place.home ? kGpuBytes : kCopiedBytes) / frame_bytes);
}

PictureView packed_view(const Picture& picture, const std::byte* data) {
  return view_of(data, dense_arrangement(picture), picture);
}

Lane::Lane(const Recipe& recipe, const Place& place)
    : source_(recipe.source),
      uploads_(place.gpu && !place.home),
      workspace_(place.gpu),
      plan_(recipe, place.gpu, place.threads) {}

CallerStream Lane::enter(const Call& call) const {
  return {workspace_.gpu(), uploads_ ? workspace_.stream() : call.stream};
}

Input Lane::view_of(const Array& in, const Piece& piece) {
  const auto* const frames = std::get_if<Frames>(&source_);
  const SampleRange read = frames != nullptr ? samples_read(*frames, piece.first, piece.frames, in.length)
                                             : SampleRange{piece.first, piece.first + piece.frames};
  const std::byte* data = in.at(piece.item, read.begin);
  Int64 stride = in.item_stride;
  if (uploads_) {
    stride = (read.end - read.begin) * in.unit_bytes;
    std::vector<Bytes> items;
    for (Int64 item = 0; item < piece.items; ++item) items.emplace_back(data + item * in.item_stride, stride);
    data = workspace_.place(items, nullptr);
  }
  if (frames != nullptr)
    return SignalView{data, read.begin, in.length, 0, piece.first, piece.frames, piece.items, stride};
  if (const auto* tiles = std::get_if<Tiles>(&source_))
    return PictureView{packed_view(tiles->picture, data).components, piece.items, stride};
  return RowsView{data, piece.items * piece.frames};
}

void Lane::compute(const Array& in, const Piece& piece, std::byte* results) {
  plan_.run(view_of(in, piece), results, workspace_.stream());
}

void Lane::deliver(std::byte* to, std::size_t bytes, const std::function<void(std::byte*)>& write) {
  if (!uploads_) return write(to);
  const Computed room = workspace_.room_for_result(bytes);
  write(room.writable());
  if (bytes > 0) std::memcpy(to, download(room, bytes).data.get(), bytes);
  workspace_.finish();
}

}  // namespace spectral::python
