#include <gmock/gmock.h>

#include "lib/run_plan.h"
#include "support/backends.h"
#include "support/checks.h"

namespace spectral::test {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::FloatNear;
using ::testing::Pointwise;

SPECTRAL_TEST_SUITE(Framing, 1);
SPECTRAL_TEST_SUITE(RandomFraming, 30);

TEST_P(RandomFraming, MatchesTheReference) {
  const Frames frames = random_frames(random_, random_size(random_));
  Channels signal = noise(random_, frames.signal.channels, between(random_, 8, 5 * frames.fft_size));
  const Floats actual = run_frames(gpu(), frames, {}, signal);
  EXPECT_TRUE(matches_frames(actual, reference_frames(frames, signal)));
}

TEST_P(Framing, ReflectionRepeatsNoSample) {
  Channels signal{{1, 2, 3, 4, 5, 6, 7, 8}};
  const Floats rows = run_frames(
      gpu(), {.frame_size = 4, .window = {WindowKind::rectangular}, .pad_mode = PadMode::reflect}, {}, signal);
  ASSERT_EQ(rows.size(), 9 * 4);
  EXPECT_THAT(Floats(rows.begin(), rows.begin() + 4), ElementsAre(3, 2, 1, 2));
  EXPECT_THAT(Floats(rows.end() - 4, rows.end()), ElementsAre(7, 8, 7, 6));
}

TEST_P(Framing, HannIsPeriodic) {
  Channels ones{{1, 1, 1, 1}};
  EXPECT_THAT(run_frames(gpu(), {.frame_size = 4, .center = false}, {}, ones),
              Pointwise(FloatNear(1e-7F), {0.0F, 0.5F, 1.0F, 0.5F}));
}

TEST_P(Framing, ACustomWindowWeighsAndScales) {
  Channels ones{{1, 1, 1}};
  Frames frames{.frame_size = 3, .window = {WindowKind::custom, 0, {1, -2, 5}}, .center = false};
  EXPECT_THAT(run_frames(gpu(), frames, {}, ones), ElementsAre(1, -2, 5));
  EXPECT_FLOAT_EQ(run_frames(gpu(), frames, {Fft{Output::magnitude, Scaling::amplitude}}, ones)[0], 1);
  frames.frame_size = 4;
  EXPECT_THROW(layout_of({frames, {}}), SettingsError);
}

TEST_P(Framing, WindowAlignDecidesWhichSamplesAFrameSees) {
  Channels impulse{{1, 0, 0, 0, 0, 0, 0, 0}};
  Frames frames{.frame_size = 4, .hop_size = 8, .fft_size = 8, .window = {WindowKind::rectangular}, .center = false};
  const Fft magnitude{.output = Output::magnitude};
  EXPECT_THAT(run_frames(gpu(), frames, {magnitude}, impulse), ElementsAre(1, 1, 1, 1, 1));
  frames.window_align = WindowAlign::center;
  EXPECT_THAT(run_frames(gpu(), frames, {magnitude}, impulse), ElementsAre(0, 0, 0, 0, 0));
}

TEST_P(Framing, OddHopsNeedNoAlignment) {
  for (const int size : {1024, 1102}) {
    const Frames frames{.frame_size = size, .hop_size = 441};
    Channels signal = noise(random_, 1, 9000);
    const Floats actual = run_frames(gpu(), frames, {Fft{}}, signal);
    EXPECT_TRUE(matches_bins(actual, reference_dft(reference_frames(frames, signal))));
  }
}

TEST_P(Framing, RemovingTheMeanOfAConstantLeavesNothing) {
  Channels constant{std::vector(3000, 0.75)};
  for (const int size : {600, 601}) {
    const Frames frames{.signal = {SampleFormat::s16}, .frame_size = size, .center = false, .remove_mean = true};
    EXPECT_THAT(run_frames(gpu(), frames, {Fft{}}, constant), Each(0.0F));
  }
}

TEST(FrameCount, FollowsLibrosaForACentredWindow) {
  EXPECT_EQ(
      frame_count({.frame_size = 1102, .hop_size = 275, .fft_size = 2048, .window_align = WindowAlign::center}, 224960),
      819);
}

TEST(FrameCount, HoldsPast32Bits) {
  EXPECT_EQ(frame_count({.frame_size = 4, .hop_size = 1, .center = false}, std::int64_t{1} << 40),
            (std::int64_t{1} << 40) - 3);
}

// A frame that is called complete, cut down to the samples that it is said to read, is the whole signal's frame.
TEST(FrameCount, CompleteFramesDependOnlyOnTheSamplesRead) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 300; ++trial) {
    Frames frames = random_frames(random, between(random, 1, 24));
    frames.remove_mean = false;
    const Channels whole = noise(random, frames.signal.channels, between(random, 1, 60));
    const auto length = static_cast<int>(whole[0].size());
    const std::vector<Row> expected = reference_frames(frames, whole).rows;
    const std::int64_t rows = layout_of({frames, {}}).rows_per_frame();
    ASSERT_EQ(frame_count(frames, length) * rows, expected.size());
    const int known = between(random, 1, length);
    for (std::int64_t frame = 0; frame < frame_count(frames, known, known == length); ++frame) {
      const SampleRange read = samples_read(frames, frame, 1, known);
      Channels part(whole.size(), std::vector<double>(known, NAN));
      for (std::size_t channel = 0; channel < whole.size(); ++channel) {
        std::copy(whole[channel].begin() + read.begin, whole[channel].begin() + read.end,
                  part[channel].begin() + read.begin);
      }
      ASSERT_EQ(reference_frames(frames, part).rows.at(frame * rows), expected.at(frame * rows)) << "trial " << trial;
    }
  }
}

SPECTRAL_TEST_SUITE(RandomEmphasis, 16);

// The sizes take each way in which a GPU loads a frame.
TEST_P(RandomEmphasis, ComesAfterTheMeanAndBeforeASymmetricWindow) {
  constexpr std::array kSizes{243, 512, 65536, 45, 134, 400, 2401, 8192};
  Frames frames = random_frames(random_, kSizes.at(GetParam().seed % kSizes.size()));
  frames.pre_emphasis = one_of(random_, {0.3, 0.97});
  frames.remove_mean = GetParam().seed % 16 < 8;
  frames.window.symmetric = frames.frame_size > 2;
  frames.hop_size = frames.fft_size;
  Channels signal = noise(random_, frames.signal.channels, 3 * frames.fft_size);
  const Floats rows = run_frames(gpu(), frames, {}, signal);
  const Table expected = reference_frames(frames, signal);
  EXPECT_TRUE(matches_frames(rows, expected));
  EXPECT_TRUE(matches_bins(run_frames(gpu(), frames, {Fft{}}, signal), reference_dft(expected)));
}

}  // namespace
}  // namespace spectral::test
