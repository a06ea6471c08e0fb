#include <algorithm>
#include <cmath>

#include "lib/run_plan.h"
#include "support/backends.h"
#include "support/checks.h"

namespace spectral::test {
namespace {

SPECTRAL_TEST_SUITE(Transform, 1);
SPECTRAL_TEST_SUITE(RandomTransform, 60);
SPECTRAL_TEST_SUITE(RandomLongFrames, 9);

bool has_only_small_factors(int size) {
  for (int factor = 2; factor <= 13; ++factor) {
    while (size % factor == 0) size /= factor;
  }
  return size == 1;
}

void expect_accurate(const std::shared_ptr<Gpu>& gpu, std::mt19937& random, int size, bool iq, int count = 3) {
  const Frames frames{.signal = {.channels = iq ? 2 : 1},
                      .frame_size = size,
                      .overlap = 0,
                      .window = {WindowKind::rectangular},
                      .center = false,
                      .iq = iq};
  Channels signal = noise(random, frames.signal.channels, count * size);
  const Floats actual = run_frames(gpu, frames, {Fft{}}, signal);
  EXPECT_TRUE(matches_bins(actual, reference_dft(reference_frames(frames, signal))))
      << "size " << size << (iq ? " IQ" : "");
}

TEST_P(RandomTransform, MatchesTheReferenceFusedAndUnfused) {
  const Frames frames = random_frames(random_, random_size(random_));
  Fft fft{.output = any_up_to(random_, Output::phase), .scaling = any_up_to(random_, Scaling::density)};
  if (one_in(random_, 3)) {
    fft.min_frequency = frames.center_frequency + one_of(random_, {-15001.3, 3001.3});
    fft.max_frequency = frames.center_frequency + one_of(random_, {14001.3, 30000.0});
  }
  Channels signal = noise(random_, frames.signal.channels, between(random_, frames.fft_size, 12 * frames.fft_size));
  const Floats fused = run_frames(gpu(), frames, {fft}, signal);
  const Floats unfused = run_rows(gpu(), layout_of({frames, {}}), fft, run_frames(gpu(), frames, {}, signal));
  const Table spectra = reference_dft(reference_frames(frames, signal));
  EXPECT_TRUE(matches_bins(fused, spectra, fft));
  EXPECT_TRUE(matches_bins(unfused, spectra, fft));
}

TEST_P(Transform, TakesTheSmallestSizes) {
  for (const int size : {1, 2, 3, 4, 7, 11}) {
    for (const bool iq : {false, true}) expect_accurate(gpu(), random_, size, iq, 37);
  }
}

TEST_P(Transform, TakesTheLargestSizesOfOneKernel) {
  for (const int size : {6561, 7203, 8192, 16384, 20480}) expect_accurate(gpu(), random_, size, true);
  for (const int size : {7875, 16384, 19683, 32768}) expect_accurate(gpu(), random_, size, false);
}

TEST_P(Transform, TakesLargePrimeFactors) {
  for (const int size : {31 * 31, 2 * 61, 4099, 2 * 10007, 65537}) {
    for (const bool iq : {false, true}) expect_accurate(gpu(), random_, size, iq);
  }
}

// On a GPU these take two kernels, or four if a prime factor is large.
TEST_P(RandomLongFrames, HaveTheSpectraAndPeaksOfTheReference) {
  int size = GetParam().seed % 3 == 1 ? between(random_, 1000000, 2500000) : between(random_, 30000, 300000);
  while (GetParam().seed % 3 != 0 && !has_only_small_factors(size)) ++size;
  Frames frames = random_frames(random_, size);
  // Frames that are all but empty or symmetric have ties, which rounding decides.
  frames.frame_size = std::max(frames.frame_size, size / 3);
  frames.hop_size = size / 2;
  frames.center = false;
  frames.tail = Tail::drop;
  const Fft fft{.output = any_up_to(random_, Output::db), .scaling = any_up_to(random_, Scaling::density)};
  Peaks peaks{.max_peaks = one_of(random_, {1, 6}), .min_distance = one_of(random_, {0, 5000})};
  if (one_in(random_, 3)) peaks.max_frequency = frames.center_frequency + 9001.3;
  Channels signal = noise(random_, frames.signal.channels, 2 * size);
  const Floats bins = run_frames(gpu(), frames, {fft}, signal);
  const Table spectra = reference_dft(reference_frames(frames, signal));
  EXPECT_TRUE(matches_bins(bins, spectra, fft)) << size;
  EXPECT_TRUE(matches_peaks(run_frames(gpu(), frames, {fft, peaks}, signal), spectra, fft, peaks)) << size;
}

TEST_P(Transform, TakesTheLimit) { expect_accurate(gpu(), random_, 1 << 24, false, 1); }

TEST_P(Transform, TakesMoreRowsThanOneChunk) { expect_accurate(gpu(), random_, 22, false, 800000); }

TEST_P(Transform, TakesManyInterleavedChannels) {
  for (const int size : {32, 400, 441, 2048}) {
    for (const bool iq : {false, true}) {
      const Frames frames{.signal = {.channels = iq ? 6 : 8},
                          .frame_size = size - 3,
                          .fft_size = size,
                          .window_align = WindowAlign::center,
                          .iq = iq};
      Channels signal = noise(random_, frames.signal.channels, 20 * size);
      const Floats actual = run_frames(gpu(), frames, {Fft{}}, signal);
      EXPECT_TRUE(matches_bins(actual, reference_dft(reference_frames(frames, signal)))) << size;
    }
  }
}

TEST_P(Transform, LargeSizesAreRightInDb) {
  for (const int size : {65536, 96000}) {
    const Frames frames{.frame_size = size, .overlap = 0, .center = false};
    const Fft fft{.output = Output::db, .scaling = Scaling::amplitude};
    Channels signal{sum(tone(1000.0 / size, size), tone(0.3, size, 0.01))};
    const Floats db = run_frames(gpu(), frames, {fft}, signal);
    EXPECT_NEAR(db[1000], 0, 0.01);
    EXPECT_TRUE(matches_bins(db, reference_dft(reference_frames(frames, signal)), fft));
  }
}

TEST_P(Transform, SilenceLiesOnTheDbFloor) {
  Channels silence{std::vector(64, 0.0)};
  const Floats db = run_frames(gpu(), {.frame_size = 64}, {Fft{.output = Output::db, .min_db = -90}}, silence);
  EXPECT_EQ(db, Floats(std::size_t{5} * 33, -90));
}

TEST_P(Transform, ABandKeepsTheBinsOnItsEdges) {
  const Layout layout = layout_of(
      {Frames{.signal = {.rate = 44100}, .frame_size = 441}, {Fft{.min_frequency = 300, .max_frequency = 700}}});
  EXPECT_EQ(layout.first_bin, 3);
  EXPECT_EQ(layout.bins, 5);
}

// Some FFTs carry two real rows as one complex row, so that one row's NaN or loudness spoils its neighbour.
TEST_P(Transform, ABadRowStaysBadAndSpoilsNoOther) {
  int turn = 0;
  for (const int size : {20, 22, 33, 45, 143, 286, 1024, 1102, 4099, 8198, 19683, 40000, 59049}) {
    const Frames frames{.frame_size = size, .overlap = 0, .center = false};
    const std::vector<Step> steps{Fft{.output = static_cast<Output>(turn++ % 5)}};
    Channels signal = noise(random_, 1, 8 * size);
    const Floats clean = run_frames(gpu(), frames, steps, signal);
    signal[0][2 * size + 3] = NAN;
    signal[0][5 * size + 7] = INFINITY;
    const Floats spoiled = run_frames(gpu(), frames, steps, signal);
    const std::size_t row_floats = clean.size() / 8;
    const std::size_t parts = row_floats / (size / 2 + 1);
    for (std::size_t at = 0; at < clean.size(); at += parts) {
      if (at / row_floats == 2 || at / row_floats == 5) {
        ASSERT_FALSE(std::isfinite(spoiled[at] + spoiled[at + parts - 1])) << "size " << size << " value " << at;
      } else {
        ASSERT_EQ(spoiled[at], clean[at]) << "size " << size << " value " << at;
      }
    }
  }
}

TEST_P(Transform, TakesTheRouteThatTheManualNames) {
  const auto route = [](int size) {
    return std::string(Plan({Frames{.frame_size = size}, {Fft{}, Peaks{}}}, gpu()).route());
  };
  for (const int size : {400, 1102, 100003}) EXPECT_EQ(route(size), on_gpu() ? "fused" : "simd");
}

}  // namespace
}  // namespace spectral::test
