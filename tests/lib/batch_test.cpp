// Several signals or pictures in one run of a plan.
#include <gmock/gmock.h>

#include "lib/run_plan.h"
#include "support/backends.h"
#include "support/checks.h"

namespace spectral::test {
namespace {

SPECTRAL_TEST_SUITE(RandomBatch, 12);

// Appends one item of a batch, and some bytes that belong to none.
void append_item(Bytes& batch, const Bytes& item, int gap) {
  batch.insert(batch.end(), item.begin(), item.end());
  batch.resize(batch.size() + std::size_t{8} * gap, 0xff);
}

std::span<const float> item_of(const Floats& results, int index, int count) {
  return std::span(results).subspan(results.size() / count * index, results.size() / count);
}

TEST_P(RandomBatch, EachSignalMatchesTheReference) {
  const Frames frames = random_frames(random_, random_size(random_));
  const int length = between(random_, frames.fft_size, 4 * frames.fft_size);
  const int count = between(random_, 2, 5);
  const int gap = between(random_, 0, 2);
  std::vector<Channels> signals;
  Bytes bytes;
  for (int index = 0; index < count; ++index)
    append_item(bytes, encode(frames, signals.emplace_back(noise(random_, frames.signal.channels, length))), gap);
  const std::int64_t stride = std::ssize(bytes) / count;
  const std::int64_t each = frame_count(frames, length);
  Plan plan({frames, {Fft{}}}, gpu(), between(random_, 1, 2));
  const Floats actual = run_plan(plan, gpu(), bytes, each * count, [&](const std::uint8_t* data) {
    return SignalView{data, 0,    length, (stride - std::int64_t{8} * gap) / frames.signal.channels,
                      0,    each, count,  stride};
  });
  for (int index = 0; index < count; ++index)
    EXPECT_TRUE(matches_bins(item_of(actual, index, count), reference_dft(reference_frames(frames, signals[index]))));
}

TEST_P(RandomBatch, EachPictureMatchesTheReference) {
  const int side = random_side(random_);
  const Tiles tiles = random_tiles(random_, side, side);
  const int count = between(random_, 2, 4);
  std::vector<std::vector<Image>> pictures;
  EncodedPicture encoded;
  Bytes bytes;
  for (int index = 0; index < count; ++index) {
    encoded = encode(tiles.picture, pictures.emplace_back(noise(random_, tiles.picture)));
    append_item(bytes, encoded.bytes, 1);
  }
  Plan plan({tiles, {Fft{}}}, gpu());
  const auto run = [&] {
    return run_plan(plan, gpu(), bytes, count, [&](const std::uint8_t* data) {
      return PictureView{encoded.view(data).components, count, std::ssize(bytes) / count};
    });
  };
  if (plan.layout().grids.size() > 1) {
    EXPECT_THROW(run(), SettingsError);
    return;
  }
  const Floats actual = run();
  for (int index = 0; index < count; ++index)
    EXPECT_TRUE(matches_bins(item_of(actual, index, count), reference_dft(reference_tiles(tiles, pictures[index]))));
}

}  // namespace
}  // namespace spectral::test
