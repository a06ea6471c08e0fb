#include "native/array_stream.h"

#include "native/lane.h"

namespace spectral::python {

ArrayStream::ArrayStream(const StreamedRecipe& recipe, const Place& place)
    : Runner(place),
      recipe_(recipe.recipe),
      most_units_(std::holds_alternative<Tiles>(recipe_.source)
                      ? 1
                      : frames_per_piece(recipe.layouts, place) * recipe.layouts[0].x.step) {}

void ArrayStream::make_streams(Int64 count) {
  const std::shared_ptr<Gpu>& gpu = place().gpu;
  while (std::ssize(streams_) < count)
    streams_.emplace_back(recipe_,
                          Placement{gpu ? Backend::cuda : Backend::cpu, gpu ? gpu->device() : -1, place().threads});
}

// Results are computed before this returns, as they may read `in` where it lies.
void ArrayStream::feed(Stream& stream, const Array& in, Int64 item, bool ended, const Call& call,
                       const Sink& sink) const {
  const auto drain = [&] {
    while (const std::optional<Batch> batch = stream.take()) sink(*batch);
  };
  const auto lent = [&](const void* data) {
    return Block{{std::shared_ptr<void>(), static_cast<const std::byte*>(data)}, place().home};
  };
  for (Int64 first = 0; first < in.length; first += most_units_) {
    call.pause();
    if (const auto* tiles = std::get_if<Tiles>(&recipe_.source)) {
      PictureBlocks blocks;
      std::ranges::transform(packed_view(tiles->picture, in.at(item, first)).components, blocks.begin(),
                             [&](const ComponentView& view) {
                               return ComponentBlock{lent(view.data), view.stride};
                             });
      stream.push(blocks);
    } else {
      stream.push(lent(in.at(item, first)), std::min(most_units_, in.length - first) * in.unit_bytes);
    }
    drain();
  }
  if (!ended) return;
  stream.finish();
  drain();
}

void ArrayStream::store(const Batch& results, const Array& out, Int64 item, Int64& done) const {
  if (results.frames > out.length - done || results.layout->frame_bytes() != out.unit_bytes)
    throw std::logic_error("a step has given other results than its definition says");
  const Block block = place().home ? results.block() : results.on_host();
  const auto copy = block.gpu == place().home ? copy_within : copy_now;
  copy({out.at(item, done), block.data.get(), results.bytes()}, place().home);
  done += results.frames;
}

void ArrayStream::run_items(const Array& in, const Array& out, const Call& call) {
  const CallerStream entered(place().home, call.stream);
  make_streams(1);
  for (Int64 item = 0; item < in.items; ++item) {
    Int64 done = 0;
    feed(streams_[0], in, item, true, call, [&](const Batch& results) { store(results, out, item, done); });
    if (done != out.length) throw std::logic_error("a step has given fewer results than its definition says");
  }
}

Int64 ArrayStream::push(const Array& in, bool ended, const Call& call) {
  const CallerStream entered(place().home, call.stream);
  make_streams(in.items);
  results_.assign(in.items, {});
  Int64 count = 0;
  in_turn(call, [&] {
    for (Int64 item = 0; item < in.items; ++item) {
      count = 0;
      feed(streams_[item], in, item, ended, call, [&](const Batch& results) {
        results_[item].push_back(
            make_batch(results.layout, place().home ? results.block() : results.on_host(), results.frames));
        count += results.frames;
      });
    }
  });
  return count;
}

void ArrayStream::take(const Array& out, const Call& call) {
  require(out.items == std::ssize(results_), "the results have ", results_.size(), " items, not ", out.items);
  const CallerStream entered(place().home, call.stream);
  in_turn(call, [&] {
    for (Int64 item = 0; item < out.items; ++item) {
      Int64 done = 0;
      for (const Batch& results : results_[item]) store(results, out, item, done);
    }
  });
  results_.clear();
}

}  // namespace spectral::python
