#include "origin/rebuilder.h"

#include <cstring>

#include "common/frame_times.h"
#include "common/memory.h"
#include "video/picture_copy.h"

namespace spectral::gst {

bool Rebuilder::use(const std::shared_ptr<Gpu>& gpu) {
  if (on_ && on_->gpu == gpu) return false;
  if (signal_) signal_->adder.move_to(gpu);
  picture_.reset();
  const std::shared_ptr<void> stream = gpu ? gpu->create_stream() : nullptr;
  on_ = {gpu, stream, Stager(gpu, stream.get()), BlockPool(gpu ? BlockPool::Kind::device : BlockPool::Kind::host, gpu),
         std::make_shared<BlockPool>(BlockPool::Kind::pinned, gpu)};
  return true;
}

Buffer Rebuilder::add(const SignalOrigin& origin, const Layout& layout, bool rings_out, const Block& rows,
                      std::int64_t first, std::int64_t count) {
  if (!on_) use(nullptr);
  if (!signal_ || signal_->frames != origin.frames || signal_->layout != layout || signal_->rings_out != rings_out)
    signal_ = {origin.frames, layout, rings_out, {origin.frames, layout, rings_out, on_->gpu}};
  const std::int64_t stride = origin.format.stride();
  SignalView view{nullptr,       origin.chunks.empty() ? origin.length : (origin.chunks[0].begin + stride - 1) / stride,
                  origin.length, 0,
                  first,         count};
  const SampleRange out = signal_->adder.next_samples(view, origin.ended);
  SampleRange read{out.begin, std::min(out.end, origin.length)};
  if (origin.frames.remove_mean && count > 0) {
    const SampleRange framed = samples_read(origin.frames, first, count, origin.length);
    read = {std::min(read.begin, framed.begin), std::max(read.end, framed.end)};
  }
  view.first_sample = read.begin;
  view.data = on_->stager.place(pieces_of(origin.chunks, read.begin * stride, read.end * stride), nullptr);
  const std::size_t bytes = (out.end - out.begin) * stride;
  const std::shared_ptr<std::byte> samples = on_->results.take(bytes);
  signal_->adder.add(on_->stager.place(Bytes(rows.data.get(), count * layout.frame_bytes()), rows.gpu), view,
                     origin.ended, samples.get(), on_->stream.get());
  on_->stager.finish();
  const bool continues =
      std::exchange(signal_->position, origin.ended || (bytes == 0 && signal_->position < 0) ? -1 : out.end) ==
      out.begin;
  if (bytes == 0) return nullptr;

  Buffer buffer = origin.format.restore(make_buffer({samples, on_->gpu, on_->landing}, bytes));
  const auto time = [&](std::int64_t sample) { return origin.time + samples_to_time(sample, layout.rate); };
  GST_BUFFER_PTS(buffer.get()) = time(out.begin);
  GST_BUFFER_DURATION(buffer.get()) = time(out.end) - time(out.begin);
  GST_BUFFER_OFFSET(buffer.get()) = out.begin;
  GST_BUFFER_OFFSET_END(buffer.get()) = out.end;
  if (!continues) GST_BUFFER_FLAG_SET(buffer.get(), GST_BUFFER_FLAG_DISCONT);
  return buffer;
}

Block Rebuilder::add(const PictureOrigin& origin, const Layout& layout, const Block& rows) {
  if (!picture_ || picture_->tiles != origin.tiles) picture_ = {origin.tiles, {origin.tiles, layout, on_->gpu}};
  const std::size_t bytes = origin.info.size;
  const std::byte* const source = on_->stager.place(Bytes(origin.pixels.data.get(), bytes), origin.pixels.gpu);
  const std::shared_ptr<std::byte> result = on_->results.take(bytes);
  if (has_padding(origin.info, origin.tiles.picture))
    copy_rows({result.get(), source, bytes}, on_->gpu, on_->stream.get());
  picture_->adder.add(on_->stager.place(Bytes(rows.data.get(), layout.frame_bytes()), rows.gpu),
                      view_of(source, origin.info, origin.tiles.picture), result.get() - source, on_->stream.get());
  on_->stager.finish();
  return {result, on_->gpu, on_->landing};
}

}  // namespace spectral::gst
