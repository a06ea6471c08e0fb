#include <gmock/gmock.h>

#include <cmath>

#include "lib/run_plan.h"
#include "support/backends.h"
#include "support/checks.h"

namespace spectral::test {
namespace {

using ::testing::Each;
using ::testing::IsNan;

SPECTRAL_TEST_SUITE(PeakSearch, 1);
SPECTRAL_TEST_SUITE(RandomPeakSearch, 60);

// With these, frequencies are in bins of the frame.
Frames whole_frames(int size, WindowKind window = WindowKind::hann) {
  return {.signal = {.rate = size}, .frame_size = size, .overlap = 0, .window = {window}, .center = false};
}

TEST_P(RandomPeakSearch, MatchesTheReferenceFusedAndUnfused) {
  Frames frames = random_frames(random_, 2 * random_size(random_) + (one_in(random_, 6) ? 1 : 0));
  // Frames that are all but empty or symmetric have ties, which rounding decides.
  frames.frame_size = std::max({frames.frame_size, 12, frames.fft_size / 3});
  frames.center = false;
  frames.tail = Tail::drop;
  Fft fft{.output = one_in(random_, 2) ? Output::complex : any_up_to(random_, Output::db),
          .scaling = any_up_to(random_, Scaling::density)};
  if (one_in(random_, 4)) fft.max_frequency = frames.center_frequency + 17001.3;
  Peaks peaks{.max_peaks = one_of(random_, {1, 1, 2, 5, 12}),
              .threshold = one_of(random_, {-120.0, -25.0}),
              .prominence = one_of(random_, {0.0, 0.0, 3.0, 20.0}),
              .min_distance = one_of(random_, {0, 0, 4, 30}),
              .interpolation = one_in(random_, 4) ? Interpolation::none : Interpolation::parabolic,
              .ignore_dc = one_in(random_, 2)};
  if (one_in(random_, 3)) {
    peaks.min_frequency = frames.center_frequency + one_of(random_, {-9001.3, 5001.3});
    peaks.max_frequency = frames.center_frequency + 15001.3;
  }
  Channels signal = noise(random_, frames.signal.channels, 5 * frames.fft_size);
  const Floats fused = run_frames(gpu(), frames, {fft, peaks}, signal);
  const Floats unfused = run_rows(gpu(), layout_of({frames, {fft}}), peaks, run_frames(gpu(), frames, {fft}, signal));
  const Table spectra = reference_dft(reference_frames(frames, signal));
  EXPECT_TRUE(matches_peaks(fused, spectra, fft, peaks));
  EXPECT_TRUE(matches_peaks(unfused, spectra, fft, peaks));
}

TEST_P(PeakSearch, FillsAllSlotsOrLeavesThemNan) {
  for (const int size : {256, 4096, 70000}) {
    Channels signal = noise(random_, 1, 2 * size);
    const Peaks peaks{.max_peaks = 256};
    const Floats actual = run_frames(gpu(), whole_frames(size), {Fft{}, peaks}, signal);
    EXPECT_TRUE(matches_peaks(actual, reference_dft(reference_frames(whole_frames(size), signal)), {}, peaks));
  }
}

TEST_P(PeakSearch, AToneBetweenBinsIsSteady) {
  Channels signal{tone(1000.5 / 48000, 48000)};
  const Floats slots =
      run_frames(gpu(), {.signal = {.rate = 48000}, .frame_size = 4096, .center = false}, {Fft{}, Peaks{}}, signal);
  ASSERT_EQ(slots.size(), 43 * 4);
  for (std::size_t at = 0; at < slots.size(); at += 4) EXPECT_NEAR(slots[at], 1000.5, 0.02 * 48000 / 4096);
}

TEST_P(PeakSearch, HannPeaksAreAsAccurateAsPromised) {
  constexpr int kSize = 512;
  Channels signal(1);
  for (int step = 0; step < 20; ++step)
    std::ranges::copy(tone((100 + step / 20.0) / kSize, kSize), std::back_inserter(signal[0]));
  for (const auto& [fft_size, bins, db] : {std::tuple{kSize, 0.02, 0.4}, std::tuple{2 * kSize, 0.003, 0.03}}) {
    Frames frames = whole_frames(kSize);
    frames.fft_size = fft_size;
    const Floats slots = run_frames(gpu(), frames, {Fft{}, Peaks{}}, signal);
    for (std::size_t step = 0; step < 20; ++step) {
      EXPECT_NEAR(slots[4 * step], 100 + static_cast<double>(step) / 20, bins);
      EXPECT_NEAR(slots[4 * step + 2], 0, db);
    }
  }
}

TEST_P(PeakSearch, AFullScaleToneOnABinReadsZeroWithItsPhaseAtTheCentre) {
  for (const WindowKind window : {WindowKind::rectangular, WindowKind::hann, WindowKind::blackman_harris}) {
    Channels signal{tone(0.25, 256, 1, 0.7)};
    const Floats slot =
        run_frames(gpu(), whole_frames(256, window), {Fft{.scaling = Scaling::density}, Peaks{}}, signal);
    EXPECT_NEAR(slot[0], 64, 1e-3);
    EXPECT_NEAR(slot[2], 0, 1e-3);
    EXPECT_NEAR(slot[3], 0.7, 1e-4);
  }
}

TEST_P(PeakSearch, DcAndNyquistReadTheirAmplitudes) {
  Channels signal{sum(tone(0, 64, 0.5), tone(0.5, 64, 0.25))};
  const Fft fft{.output = Output::db, .scaling = Scaling::amplitude};
  const Floats slots = run_frames(gpu(), whole_frames(64), {fft, Peaks{.max_peaks = 2, .ignore_dc = false}}, signal);
  EXPECT_THAT((Floats{slots[0], slots[2], slots[4], slots[6]}),
              ::testing::Pointwise(::testing::FloatNear(1e-3F), {0.0F, -6.0206F, 32.0F, -12.0412F}));
  EXPECT_EQ(run_frames(gpu(), whole_frames(64), {fft, Peaks{.max_peaks = 2}}, signal)[0], 32);
}

TEST_P(PeakSearch, ANullBesideAPeakDoesNotInflateIt) {
  for (const WindowKind window : {WindowKind::hann, WindowKind::sine}) {
    Channels signal(1);
    for (int step = 0; step < 40; ++step) {
      const double bin = 60 + (step % 5) / 4.0;
      std::ranges::copy(sum(tone(bin / 512, 512, 0.5), tone((bin + 3) / 512, 512, 0.5, step)),
                        std::back_inserter(signal[0]));
    }
    const Floats slots = run_frames(gpu(), whole_frames(512, window), {Fft{}, Peaks{.max_peaks = 2}}, signal);
    for (std::size_t at = 2; at < slots.size(); at += 4) EXPECT_LT(slots[at], -6.02 + 3);
  }
}

TEST_P(PeakSearch, AnIqToneJustUnderNyquistWrapsBack) {
  Frames frames = whole_frames(64);
  frames.signal.channels = 2;
  frames.iq = true;
  Channels signal{tone(31.8 / 64, 64), tone(31.8 / 64, 64, 1, -M_PI / 2)};
  EXPECT_NEAR(run_frames(gpu(), frames, {Fft{}, Peaks{}}, signal)[0], 31.8, 0.02);
}

TEST_P(PeakSearch, SilenceAndBadRowsHaveNoPeaks) {
  for (const int size : {64, 66}) {
    for (const Output output : {Output::complex, Output::db}) {
      Channels signal{tone(0.25, 4 * size)};
      std::fill_n(signal[0].begin(), size, 0);
      signal[0][size + 9] = NAN;
      signal[0][2 * size + 9] = -HUGE_VAL;
      const Fft fft{.output = output, .scaling = Scaling::amplitude};
      const Floats slots = run_frames(gpu(), whole_frames(size), {fft, Peaks{.threshold = -1000}}, signal);
      EXPECT_THAT(Floats(slots.begin(), slots.begin() + 12), Each(IsNan()));
      EXPECT_NEAR(slots[12], size / 4.0, 0.02);
    }
  }
}

TEST(Plan, TakesNewValuesButNoNewShape) {
  const Frames frames = whole_frames(64);
  Channels signal{sum(tone(0.125, 64, 0.5), tone(0.25, 64, 0.25))};
  const Bytes bytes = encode(frames, signal);
  Plan plan({frames, {Fft{}, Peaks{}}});
  EXPECT_FALSE(plan.update({frames, {Fft{}, Peaks{.max_peaks = 2}}}));
  ASSERT_TRUE(plan.update({frames, {Fft{}, Peaks{.min_frequency = 12}}}));
  const auto view = [](const std::uint8_t* data) { return SignalView{.data = data, .length = 64, .frames = 1}; };
  EXPECT_NEAR(run_plan(plan, nullptr, bytes, 1, view)[0], 16, 1e-3);
}

}  // namespace
}  // namespace spectral::test
