// Peaks on ridges and plateaus, and the prominence of many peaks at once.
#include <gmock/gmock.h>

#include <cmath>

#include "lib/run_plan.h"
#include "support/backends.h"
#include "support/checks.h"

namespace spectral::test {
namespace {

using ::testing::ElementsAre;
using ::testing::FloatNear;
using ::testing::IsEmpty;
using ::testing::Pointwise;

SPECTRAL_TEST_SUITE(Plateaus, 1);
SPECTRAL_TEST_SUITE(RandomPlateaus, 24);

// With these, frequencies are in bins.
Frames bare_frames(int size, bool iq) {
  return {.signal = {.channels = iq ? 2 : 1, .rate = size},
          .frame_size = size,
          .overlap = 0,
          .window = {WindowKind::rectangular},
          .center = false,
          .iq = iq};
}

// The first `count` floats of each slot that is used.
Floats used_slots(const Floats& slots, int count) {
  Floats kept;
  for (std::size_t at = 0; at < slots.size(); at += 4) {
    if (!std::isnan(slots[at])) kept.insert(kept.end(), &slots[at], &slots[at] + count);
  }
  return kept;
}

Floats peaks_of_powers(const std::shared_ptr<Gpu>& gpu, const Floats& powers, bool iq, const Peaks& peaks) {
  const auto bins = static_cast<int>(powers.size());
  const Layout layout = layout_of({bare_frames(iq ? bins : 2 * bins - 2, iq), {Fft{.output = Output::power}}});
  return used_slots(run_rows(gpu, layout, peaks, powers), 1);
}

// A spectrum of terraces of random heights and lengths, which are level exactly or up to rounding.
Table terraces(std::mt19937& random, int size, bool iq, int rows) {
  Table table{.width = size, .iq = iq, .rate = 1.0 * size, .window_sum = 1.0 * size, .center_x = size / 2};
  for (; rows > 0; --rows) {
    Row& row = table.rows.emplace_back(size);
    const int jitter = one_of(random, {0, 3});
    const int longest = one_of(random, {2, 6, size});
    const int bins = iq ? size : size / 2 + 1;
    const int turn = iq ? between(random, 0, size - 1) : 0;
    for (int at = 0; at < bins;) {
      const float height = std::exp(std::uniform_real_distribution<float>(0, 4)(random));
      for (const int end = std::min(bins, at + between(random, 1, longest)); at < end; ++at) {
        row[(at + turn) % size] = height * (1 + 5e-7F * static_cast<float>(between(random, 0, jitter)));
        if (!iq) row[(size - at) % size] = row[at];
      }
    }
  }
  return table;
}

TEST_P(RandomPlateaus, InSpectraMatchTheReference) {
  const int size = one_of(random_, {16, 45, 128});
  const bool iq = one_in(random_, 2);
  Fft fft{.output = Output::magnitude};
  if (one_in(random_, 4)) fft.max_frequency = 0.4 * size + 0.1;
  Peaks peaks{.max_peaks = one_of(random_, {1, 8}),
              .prominence = one_of(random_, {0.0, 6.0}),
              .interpolation = any_up_to(random_, Interpolation::none),
              .ignore_dc = one_in(random_, 2)};
  if (one_in(random_, 3)) peaks.min_frequency = -3.3, peaks.max_frequency = 4.3;
  const Table spectra = terraces(random_, size, iq, 40);
  const std::vector<double> bins = flatten(reference_bins(spectra, fft), false);
  EXPECT_TRUE(
      matches_peaks(run_rows(gpu(), layout_of({bare_frames(size, iq), {fft}}), peaks, {bins.begin(), bins.end()}),
                    spectra, fft, peaks));
}

TEST_P(RandomPlateaus, AnImpulseHasOnePeakAtTheLowestFrequency) {
  const int size = one_of(random_, {64, 400, 1009, 4096});
  const bool iq = one_in(random_, 2);
  const Fft fft{.output = any_up_to(random_, Output::db), .scaling = any_up_to(random_, Scaling::density)};
  const Peaks peaks{.max_peaks = one_of(random_, {1, 3}),
                    .max_frequency = one_of(random_, {2.5, HUGE_VAL}),
                    .ignore_dc = one_in(random_, 2)};
  Channels signal(iq ? 2 : 1, std::vector<double>(std::size_t{8} * size));
  for (int frame = 0; frame < 8; ++frame)
    signal[0][frame * size + (frame == 0 ? 0 : between(random_, 1, size - 1))] = 0.7;
  const Floats slots = run_frames(gpu(), bare_frames(size, iq), {fft, peaks}, signal);
  EXPECT_EQ(used_slots(slots, 1), Floats(8, !iq && peaks.ignore_dc ? 1 : 0));
  EXPECT_TRUE(matches_peaks(slots, reference_dft(reference_frames(bare_frames(size, iq), signal)), fft, peaks));
}

// A dot's spectrum is a plane, and a line's is a ridge. A line that is a wave moves that ridge off zero.
TEST_P(RandomPlateaus, ALineOrADotHasOnePeakInTwoDimensions) {
  const int side = one_of(random_, {15, 32, 34, 70});
  const int kind = between(random_, 0, 4);
  const int waves = one_of(random_, {0, 3, 4});
  const int shift = between(random_, 0, side - 1);
  Image image{side, side, std::vector<double>(std::size_t{1} * side * side)};
  for (int along = 0; along < (kind == 4 ? 1 : side); ++along) {
    const int x = std::array{shift, along, along, along, 2}.at(kind);
    const int y = std::array{along, shift, along + shift, side + shift - along, shift}.at(kind) % side;
    image.pixels[y * side + x] = std::cos(2 * M_PI * waves * along / side);
  }
  std::vector picture{image};
  const Tiles tiles{.picture = gray(side, side, PixelWord::f32), .tile_width = side};
  const Peaks peaks{.max_peaks = one_of(random_, {1, 3}), .threshold = -90, .ignore_dc = one_in(random_, 2)};
  const Floats slots = run_tiles(gpu(), tiles, {Fft{}, peaks}, picture);
  EXPECT_EQ(used_slots(slots, 1).size(), 1);
  EXPECT_TRUE(matches_peaks(slots, reference_dft(reference_tiles(tiles, picture)), {}, peaks));
}

TEST_P(Plateaus, OneThatWrapsInIqHasItsPeakAtTheNearerEnd) {
  EXPECT_THAT(peaks_of_powers(gpu(), {9, 9, 9, 1, 2, 1, 1, 9}, true, {.max_peaks = 8}), ElementsAre(-2, 0));
}

// Two equal neighbours are one peak between them, in a spectrum that a kernel has just computed too.
TEST_P(RandomPlateaus, TonesHalfWayBetweenBinsAreOnePeakEach) {
  const int size = one_of(random_, {256, 400, 2048});
  Frames frames = bare_frames(size, false);
  frames.window = {WindowKind::blackman_harris};
  const Peaks peaks{.max_peaks = 3, .threshold = -40};
  Channels signal(1);
  Floats expected;
  for (int frame = 0; frame < 50; ++frame) {
    std::vector<double> samples(size);
    for (int rank = 0; rank < 3; ++rank) {
      const double bin = 20 + 30 * rank + between(random_, 0, 9) + (rank == frame % 3 || frame % 5 == 0 ? 0.5 : 0);
      samples = sum(samples, tone(bin / size, size, 0.4 - 0.1 * rank, frame));
      expected.push_back(static_cast<float>(bin));
    }
    std::ranges::copy(samples, std::back_inserter(signal[0]));
  }
  const Fft fft{.output = any_up_to(random_, Output::db)};
  EXPECT_THAT(used_slots(run_frames(gpu(), frames, {fft, peaks}, signal), 1), Pointwise(FloatNear(0.01), expected));
}

TEST_P(Plateaus, ABroadTopIsNone) {
  Floats powers(4097);
  for (int at = 0; float& power : powers) power = static_cast<float>(std::exp(-1e-6 * std::pow(at++ - 3000, 2)));
  EXPECT_THAT(peaks_of_powers(gpu(), powers, false, {.max_peaks = 8}), ElementsAre(FloatNear(3000, 0.1)));
}

TEST_P(Plateaus, AShoulderIsNoPeakAndHidesNone) {
  const Peaks peaks{.max_peaks = 5, .interpolation = Interpolation::none};
  Floats powers{0, 1, 0.99999, 3, 0, 2, 0, 0.5, 0};
  powers.resize(513);
  EXPECT_THAT(peaks_of_powers(gpu(), powers, false, peaks), ElementsAre(3, 5, 7));
  powers[300] = 4, powers[301] = 1.49999, powers[302] = 1.5;
  EXPECT_THAT(peaks_of_powers(gpu(), powers, false, peaks), ElementsAre(300, 3, 5, 7));
}

TEST_P(Plateaus, TheLastBinOfAnOddSizeIsLevelWithItsImage) {
  const Layout layout = layout_of({bare_frames(9, false), {Fft{.output = Output::power}}});
  EXPECT_THAT(used_slots(run_rows(gpu(), layout, Peaks{.max_peaks = 3}, {0, 1, 0, 1, 2}), 1),
              Pointwise(FloatNear(1e-5), {4.5F, 1.0F}));
}

TEST_P(Plateaus, InACorrelationHaveTheirPeakNearestLagZero) {
  const auto lags_of = [&](const Floats& surface) {
    Layout layout = layout_of({Rows{layout_of({bare_frames(12, false), {Fft{}}})}, {Correlate{}}});
    layout.rate = 1;
    return used_slots(run_rows(gpu(), layout, Peaks{.max_peaks = 4, .threshold = 0.1}, surface), 1);
  };
  EXPECT_THAT(lags_of({0, 1, 1, 0.9999999, 0, 0, 0, 0, 0.5, 0.5, 0.5, 0}), ElementsAre(-3, 2));
  EXPECT_THAT(lags_of({1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1}), ElementsAre(4));
  EXPECT_THAT(lags_of({0, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0}), Pointwise(FloatNear(1e-5), {-4.5F}));
  EXPECT_THAT(lags_of({0, 0.5, 0.5, 0.5, 1, 0.5, 0, 0, 0, 0, 0, 0}), ElementsAre(-2));
  EXPECT_THAT(lags_of({0, 1, 0, 0, 0, 0, 0, 0, 0.9999999, 0, 0, 0}), ElementsAre(2, -5));
  EXPECT_THAT(lags_of({1, 1, 1, 0.9999999, 1, 1, 1, 1, 1, 1, 1, 1}), IsEmpty());
}

// A search that walks from each peak to the end of these rows takes over an hour on a CPU.
TEST_P(Plateaus, ProminenceCopesWithMillionsOfPeaks) {
  const int size = on_gpu() ? 1 << 18 : 1 << 22;
  const Peaks peaks{.max_peaks = 2, .threshold = -200, .prominence = 20, .interpolation = Interpolation::none};
  // Peaks of height(bin) on the odd bins, with shallow dips between them.
  const auto comb = [&](int bins, const auto& height) {
    Floats powers(bins);
    for (int at = 0; at < bins; ++at) powers[at] = at % 2 == 1 ? static_cast<float>(height(at)) : 0.5F;
    return powers;
  };
  Floats equal = comb(size + 1, [](int) { return 1; });
  EXPECT_THAT(peaks_of_powers(gpu(), equal, false, peaks), IsEmpty());
  equal.front() = 0;
  EXPECT_THAT(peaks_of_powers(gpu(), equal, false, peaks), IsEmpty());
  equal.back() = 0;
  EXPECT_THAT(peaks_of_powers(gpu(), equal, false, peaks), ElementsAre(1, 3));
  EXPECT_THAT(peaks_of_powers(gpu(), comb(size, [](int) { return 1; }), true, peaks), IsEmpty());
  for (const bool rises : {false, true}) {
    Floats stairs = comb(size + 1, [&](int at) { return 1 + 1.0 * (rises ? at : size - at) / size; });
    stairs.front() = stairs.back() = 0;
    EXPECT_THAT(peaks_of_powers(gpu(), stairs, false, peaks), ElementsAre(rises ? size - 1 : 1));
  }
  Floats flat = comb(size + 1, [&](int) { return 0.5 + 1e-6 * between(random_, 0, 3); });
  EXPECT_THAT(peaks_of_powers(gpu(), flat, false, {.max_peaks = 2, .threshold = -200}), ElementsAre(1));
}

}  // namespace
}  // namespace spectral::test
