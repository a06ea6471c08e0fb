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

TEST_P(InstructionSet, FindsPeaks) {
  for (const Output output : {Output::complex, Output::magnitude, Output::db}) {
    const Frames frames{.frame_size = 300, .center = false};
    const Peaks peaks{.max_peaks = 6};
    Channels signal = noise(random_, 1, 2000);
    const Floats actual = run_frames(nullptr, frames, {Fft{.output = output}, peaks}, signal);
    EXPECT_TRUE(matches_peaks(actual, reference_dft(reference_frames(frames, signal)), {.output = output}, peaks));
  }
}

}  // namespace
}  // namespace spectral::test
