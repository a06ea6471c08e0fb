#include <cmath>

#include "lib/run_plan.h"
#include "lib/streams.h"

namespace spectral::test {
namespace {

SPECTRAL_TEST_SUITE_OF(StreamTest, RandomPitches, 16);
SPECTRAL_TEST_SUITE_OF(StreamTest, Pitches, 1);

// Harmonics `first` to `last` of `cycles` a sample, as far as they lie under 0.45 of the rate.
std::vector<double> harmonics(std::mt19937& random, double cycles, int first, int last, int length) {
  std::vector<double> all(length);
  const double slope = between(random, 0, 1);
  for (int number = first; number <= last && number * cycles < 0.45; ++number)
    all = sum(std::move(all), tone(number * cycles, length, 0.05 / std::pow(number, slope), between(random, 0, 6)));
  return all;
}

TEST_P(RandomPitches, OfTonesAreWithinACent) {
  const int rate = one_of(random_, {8000, 11025, 16000, 44100, 48000, 192000});
  const Pitch pitch;
  const Frames frames = frames_for(pitch, {.channels = 4, .rate = rate});
  std::vector<double> hz{one_of(random_, {50.0, 2000.0})};
  Channels signal{harmonics(random_, hz[0] / rate, 1, 1, rate / 10)};
  // A sine, a rich tone, and one without its fundamental.
  for (const auto& [first, last] : {std::pair{1, 1}, {1, 20}, {2, 6}}) {
    hz.push_back(50 * std::pow(std::min(40.0, 0.009 * rate / (first + 1)), between(random_, 0, 1000) / 1000.0));
    signal.push_back(harmonics(random_, hz.back() / rate, first, last, rate / 10));
  }
  const Floats slots = run_frames(gpu(), frames, {pitch}, signal);
  for (std::size_t row = 12; row < 32; ++row) {
    EXPECT_NEAR(1200 * std::log2(slots.at(5 * row) / hz[row % 4]), 0, 1) << hz[row % 4] << " Hz at " << rate;
    EXPECT_GT(slots[5 * row + 4], 0.9);
  }
}

TEST_P(Pitches, AreNotFoundInNoiseSilenceOrWhatIsNotFinite) {
  const Pitch pitch;
  Channels signal = noise(random_, 5, 40000);
  for (std::size_t at = 1; at < 40000; ++at) signal[1][at] = 0.05 * signal[1][at] + 0.99 * signal[1][at - 1];
  std::ranges::fill(signal[2], 0);
  std::ranges::fill(signal[3], 0.37);
  std::ranges::fill(signal[4], NAN);
  const Floats slots = run_frames(gpu(), frames_for(pitch, {.channels = 5, .rate = 8000}), {pitch}, signal);
  std::array<int, 5> voiced{};
  for (std::size_t row = 0; row < slots.size() / 5; ++row) voiced.at(row % 5) += std::isnan(slots[5 * row]) ? 0 : 1;
  EXPECT_EQ(slots.size(), 501U * 25);
  EXPECT_LT(voiced[0] + voiced[1], 5);
  EXPECT_EQ(voiced[2] + voiced[3] + voiced[4], 0);
}

TEST_P(Pitches, HaveTheirLevelAndFollowAGlideAtTheCentreOfEachFrame) {
  const Pitch pitch{.min_frequency = 100, .hop_size = 100};
  const Recipe recipe{frames_for(pitch, {.format = SampleFormat::s16, .rate = 16000}), {pitch}};
  Channels signal{std::vector<double>(8000)};
  for (int at = 0; at < 8000; ++at) signal[0][at] = 0.2 + 0.1 * std::sin(2 * M_PI * (200 + 0.01 * at) * at / 16000);
  const Bytes bytes = encode(std::get<Frames>(recipe.source), signal);
  Stream stream = stream_of(recipe);
  const Floats slots = feed(stream, bytes);
  ASSERT_EQ(slots.size(), 81U * 5);
  for (std::size_t frame = 3; frame < 78; ++frame) {
    EXPECT_NEAR(slots[5 * frame], 200 + 2.0 * static_cast<double>(frame), 0.5);
    EXPECT_NEAR(slots[5 * frame + 2], -20, 0.2);
  }
  const Floats again = feed(stream, bytes);
  EXPECT_TRUE(std::ranges::equal(std::as_bytes(std::span(again)), std::as_bytes(std::span(slots))));
}

}  // namespace
}  // namespace spectral::test
