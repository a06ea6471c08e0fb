// What finds the noise floor by itself: a peak's SNR, and the Wiener filter that tracks the noise.
#include <cmath>

#include "lib/run_plan.h"
#include "lib/streams.h"

namespace spectral::test {
namespace {

SPECTRAL_TEST_SUITE_OF(StreamTest, RandomFloors, 12);
SPECTRAL_TEST_SUITE_OF(StreamTest, Floors, 1);

// By the manual. NaN where there is none.
double floor_of(std::span<const float> powers, int position, int cells, int stride) {
  std::array<std::vector<float>, 2> sides;
  for (int at = position - 3 * stride; at >= 0; at -= stride) sides[0].push_back(powers[at]);
  for (int at = position + 3 * stride; at < std::ssize(powers); at += stride) sides[1].push_back(powers[at]);
  std::ranges::sort(sides, {}, std::ranges::size);
  const std::size_t few = std::min<std::size_t>(sides[0].size(), cells);
  if (few == 0) return NAN;
  const auto median = [&](std::size_t many) {
    std::vector<float> all(sides[0].begin(), sides[0].begin() + static_cast<int>(few));
    all.insert(all.end(), sides[1].begin(), sides[1].begin() + static_cast<int>(std::min(many, sides[1].size())));
    std::ranges::sort(all);
    return all[all.size() / 2];
  };
  return std::max(median(few), median(std::size_t{2} * cells - few));
}

TEST_P(RandomFloors, KeepTheStrongestPeaksThatLieFarEnoughOverThem) {
  const int size = one_of(random_, {32, 100, 400});
  const int padding = one_of(random_, {1, 1, 3});
  const bool iq = one_in(random_, 2);
  const Frames frames{
      .signal = {.channels = 2, .rate = size * padding}, .frame_size = size, .fft_size = size * padding, .iq = iq};
  Channels signal = noise(random_, 2, 3 * size);
  for (int at = 1; at < 3 * size; ++at) signal[0][at] += 0.9 * signal[0][at - 1];
  const Fft fft{.output = Output::power};
  const Floats powers = run_frames(gpu(), frames, {fft}, signal);
  const Peaks peaks{.max_peaks = one_of(random_, {1, 5}),
                    .interpolation = Interpolation::none,
                    .snr = 1.0 * between(random_, 2, 7),
                    .floor_bins = one_of(random_, {4, 32})};
  const Floats slots = run_frames(gpu(), frames, {fft, peaks}, signal);
  const int bins = iq ? size * padding : size * padding / 2 + 1;
  ASSERT_EQ(slots.size(), powers.size() / bins * peaks.max_peaks * 5);
  for (std::size_t row = 0; row < powers.size() / bins; ++row) {
    const std::span own = std::span(powers).subspan(row * bins, bins);
    std::vector<std::pair<int, double>> expected;
    for (int at = 1; at < bins - 1; ++at) {
      const double snr = 10 * std::log10(own[at] / floor_of(own, at, peaks.floor_bins, padding));
      if (own[at] > own[at - 1] && own[at] >= own[at + 1] && snr >= peaks.snr) expected.emplace_back(at, snr);
    }
    std::ranges::sort(expected, std::greater{}, [&](const auto& peak) { return own[peak.first]; });
    for (std::size_t rank = 0; std::cmp_less(rank, peaks.max_peaks); ++rank) {
      const float* const slot = &slots[(row * peaks.max_peaks + rank) * 5];
      ASSERT_EQ(std::isnan(slot[4]), rank >= expected.size());
      if (rank >= expected.size()) continue;
      EXPECT_EQ(slot[0], expected[rank].first - (iq ? bins / 2 : 0));
      EXPECT_NEAR(slot[4], expected[rank].second, 0.01);
    }
  }
}

double level_of(std::span<const float> samples) {
  double total = 0;
  for (const float sample : samples) total += sample * sample;
  return 10 * std::log10(total / static_cast<double>(samples.size()));
}

TEST_P(Floors, AreFollowedUpAndDownAndOverSilenceHoweverTheSignalIsSplit) {
  const Frames frames{.signal = {.rate = 2000}, .frame_size = 64, .tail = Tail::pad};
  Channels signal = noise(random_, 1, 30000);
  for (int at = 0; at < 30000; ++at) signal[0][at] *= at < 2000 ? 0 : at < 10000 || at >= 24000 ? 0.03 : 1;
  const Bytes bytes = encode(frames, signal);
  const Floats input(signal[0].begin(), signal[0].end());
  for (const double reduction : {0.0, 6.0, 20.0}) {
    Stream stream = stream_of(
        {frames,
         {Fft{}, Filter{.mode = FilterMode::wiener, .sigma = -1, .reduction = reduction}, Ifft{}, OverlapAdd{}}});
    const Floats output = feed(stream, bytes);
    ASSERT_EQ(output.size(), input.size());
    for (const std::size_t first : {4000, 20000, 26000}) {
      const double cut =
          level_of(std::span(input).subspan(first, 3000)) - level_of(std::span(output).subspan(first, 3000));
      EXPECT_LT(cut, reduction + 0.01);
      EXPECT_GT(cut, 0.6 * reduction - 0.01) << first;
    }
    EXPECT_TRUE(feed(stream, bytes) == output);
  }
}

TEST_P(Floors, OutliveAFrameThatIsNotFinite) {
  const Frames frames{.signal = {.rate = 2000}, .frame_size = 64, .overlap = 0, .center = false};
  Channels signal = noise(random_, 1, 6400);
  signal[0][3210] = INFINITY;
  const Recipe recipe{frames, {Fft{}, Filter{.mode = FilterMode::wiener, .sigma = -1}}};
  Stream stream = stream_of(recipe);
  const Floats bins = feed(stream, encode(frames, signal));
  for (std::size_t at = 0; at < bins.size(); at += 2)
    ASSERT_EQ(std::isfinite(bins[at] + bins[at + 1]), at / 66 != 50) << at;
  EXPECT_THROW(Plan{recipe}, SettingsError);
}

}  // namespace
}  // namespace spectral::test
