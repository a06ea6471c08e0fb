// Rows say what they are, and whatever a step gives is the input of another plan.
#include <gmock/gmock.h>

#include "lib/run_plan.h"
#include "support/backends.h"
#include "support/checks.h"

namespace spectral::test {
namespace {

SPECTRAL_TEST_SUITE(AnyOutput, 1);

const Frames kStereoFrames{.signal = {.channels = 2, .rate = 8000}, .frame_size = 64, .center = false};

std::string axes_of(const Recipe& recipe) {
  const Layout layout = layout_of(recipe);
  const ArrayType type = frame_type(layout);
  EXPECT_EQ(type.bytes(), layout.frame_bytes());
  std::string names = type.element == ElementType::complex64 ? "complex" : "real";
  for (const NamedAxis& axis : type.axes) names += " " + axis.name + "=" + std::to_string(axis.size);
  return names;
}

TEST(FrameType, NamesEveryAxis) {
  const Tiles tiles{.picture = gray(48, 16), .tile_width = 16, .tile_height = 8};
  EXPECT_EQ(axes_of({kStereoFrames, {}}), "real channel=2 sample=64");
  EXPECT_EQ(axes_of({kStereoFrames, {Fft{}}}), "complex channel=2 frequency=33");
  EXPECT_EQ(axes_of({kStereoFrames, {Fft{}, Mel{.bands = 5}}}), "real channel=2 band=5");
  EXPECT_EQ(axes_of({kStereoFrames, {Fft{}, Peaks{.max_peaks = 3}}}), "real channel=2 rank=3 field=4");
  EXPECT_EQ(axes_of({Rows{layout_of({kStereoFrames, {Fft{}}})}, {Correlate{}}}), "real channel=2 lag=64");
  EXPECT_EQ(axes_of({tiles, {Fft{}}}), "complex tile-y=2 tile-x=3 component=1 frequency-y=8 frequency-x=9");
}

TEST(FrameType, GivesTheFrequencyOfEachBin) {
  Frames radio = kStereoFrames;
  radio.iq = true;
  radio.center_frequency = 1e6;
  const NamedAxis bins = frame_type(layout_of({radio, {Fft{.min_frequency = 1e6 - 300}}})).axes.back();
  EXPECT_EQ(bins.unit, "Hz");
  EXPECT_EQ(bins.at(0), 1e6 - 250);
  EXPECT_EQ(bins.at(bins.size - 1), 1e6 + 3875);
  // As numpy.fft.fftfreq(4).
  const ArrayType tile = frame_type(layout_of({Tiles{.picture = gray(4, 4), .tile_width = 4}, {Fft{}}}));
  EXPECT_THAT(tile.axes[3].values, ::testing::ElementsAre(0, 0.25, -0.5, -0.25));
}

TEST_P(AnyOutput, LevelsAreAnInput) {
  Channels signal = noise(random_, 2, 500);
  const std::vector<Step> steps{Fft{}, MaxPool{{{0, 4}, {4, 9}, {13, 20}}}};
  const Floats levels = run_frames(gpu(), kStereoFrames, steps, signal);
  const Floats highest = run_rows(gpu(), layout_of({kStereoFrames, steps}), MaxPool{{{0, 3}}}, levels);
  ASSERT_EQ(3 * highest.size(), levels.size());
  for (std::size_t row = 0; row < highest.size(); ++row)
    EXPECT_NEAR(highest[row], std::ranges::max(std::span(levels).subspan(3 * row, 3)), 1e-3);
}

TEST_P(AnyOutput, CountedRowsAreReadAsTheirAverage) {
  const Layout counted = layout_of({kStereoFrames, {Fft{}, Average{}}});
  const Channels signal{tone(0.125, 64, 0.5), tone(0.25, 64, 0.1)};
  Floats sums;
  for (const Row& powers :
       reference_bins(reference_dft(reference_frames(kStereoFrames, signal)), {.output = Output::power})) {
    for (const Value power : powers) sums.push_back(static_cast<float>(5 * power.real()));
    sums.push_back(5);
  }
  const Floats peaks = run_rows(gpu(), counted, Peaks{}, sums);
  ASSERT_EQ(peaks.size(), 8);
  EXPECT_NEAR(peaks[0], 1000, 0.01);
  EXPECT_NEAR(peaks[2], 20 * std::log10(0.5), 1e-3);
  EXPECT_NEAR(peaks[4], 2000, 0.01);
  EXPECT_NEAR(peaks[6], -20, 1e-3);
}

}  // namespace
}  // namespace spectral::test
