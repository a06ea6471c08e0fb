// The CPU back end on every instruction set that this processor has.
#include <hwy/targets.h>

#include "lib/run_plan.h"
#include "support/backends.h"
#include "support/checks.h"

namespace spectral::test {
namespace {

class InstructionSet : public ::testing::TestWithParam<std::int64_t> {
 protected:
  void SetUp() override { hwy::SetSupportedTargetsForTest(GetParam()); }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }

  std::mt19937 random_{1};
};

INSTANTIATE_TEST_SUITE_P(, InstructionSet, ::testing::ValuesIn(hwy::SupportedAndGeneratedTargets()),
                         [](const auto& each) { return hwy::TargetName(each.param); });

TEST_P(InstructionSet, TransformsEverySmallSizeAndSomeLargeOnes) {
  for (int trial = 1; trial <= 700; ++trial) {
    const Frames frames = random_frames(random_, trial <= 600 ? trial : between(random_, 1, 6) * random_size(random_));
    const Fft fft{.output = any_up_to(random_, Output::phase)};
    Channels signal = noise(random_, frames.signal.channels, 3 * frames.fft_size + 20);
    const Floats actual = run_frames(nullptr, frames, {fft}, signal);
    ASSERT_TRUE(matches_bins(actual, reference_dft(reference_frames(frames, signal)), fft))
        << "size " << frames.fft_size;
  }
}

TEST_P(InstructionSet, TransformsTiles) {
  for (int trial = 0; trial < 100; ++trial) {
    const Tiles tiles = random_tiles(random_, between(random_, 2, 90), between(random_, 2, 90));
    std::vector<Image> picture = noise(random_, tiles.picture);
    const Floats actual = run_tiles(nullptr, tiles, {Fft{}}, picture);
    ASSERT_TRUE(matches_bins(actual, reference_dft(reference_tiles(tiles, picture)))) << "trial " << trial;
  }
}

// Without padding or a mean, the transform applies the window and the shift itself.
TEST_P(InstructionSet, TransformsPlainFramesOfWholeVectors) {
  for (int trial = 0; trial < 120; ++trial) {
    int size = 32;
    for (const int least = 64 << trial % 9; size < least;) size *= one_of(random_, {2, 2, 2, 3, 5, 7});
    const bool iq = trial % 2 == 0;
    const Frames frames{
        .signal = {.format = one_of(random_, {SampleFormat::f32, SampleFormat::s16}), .channels = iq ? 2 : 1},
        .frame_size = trial % 3 == 0 ? between(random_, 2, size) : size,
        .hop_size = size - 1,
        .fft_size = size,
        .iq = iq};
    Channels signal = noise(random_, frames.signal.channels, 3 * size);
    const Floats actual = run_frames(nullptr, frames, {Fft{}}, signal);
    ASSERT_TRUE(matches_bins(actual, reference_dft(reference_frames(frames, signal)))) << "size " << size;
  }
}

TEST_P(InstructionSet, FindsPeaks) {
  for (int trial = 0; trial < 120; ++trial) {
    const Fft fft{.output = any_up_to(random_, Output::db), .scaling = any_up_to(random_, Scaling::density)};
    const Peaks peaks{.max_peaks = one_of(random_, {1, 6, 20}),
                      .threshold = one_of(random_, {-120.0, -20.0}),
                      .interpolation = any_up_to(random_, Interpolation::none),
                      .ignore_dc = one_in(random_, 2)};
    if (trial % 2 == 0) {
      const bool iq = one_in(random_, 2);
      const Frames frames{
          .signal = {.channels = 2}, .frame_size = between(random_, 12, 1200), .center = false, .iq = iq};
      Channels signal = noise(random_, 2, 6 * frames.frame_size);
      const Floats actual = run_frames(nullptr, frames, {fft, peaks}, signal);
      ASSERT_TRUE(matches_peaks(actual, reference_dft(reference_frames(frames, signal)), fft, peaks)) << trial;
    } else {
      const Tiles tiles{gray(160, 100), between(random_, 6, trial / 2 + 20), between(random_, 6, 100)};
      std::vector<Image> picture = noise(random_, tiles.picture);
      const Floats actual = run_tiles(nullptr, tiles, {fft, peaks}, picture);
      ASSERT_TRUE(matches_peaks(actual, reference_dft(reference_tiles(tiles, picture)), fft, peaks)) << trial;
    }
  }
}

}  // namespace
}  // namespace spectral::test
