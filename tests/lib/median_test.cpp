// The averages that are one of their frames: minima and medians.
#include <gmock/gmock.h>

#include <cmath>

#include "lib/streams.h"

namespace spectral::test {
namespace {

SPECTRAL_TEST_SUITE_OF(StreamTest, RandomOrders, 12);

TEST_P(RandomOrders, AreThoseOfTheSortedPowersOfTheFiniteFrames) {
  const Frames frames{.signal = {.channels = 2}, .frame_size = 8, .overlap = 0, .center = false};
  const Fft fft{.output = any_up_to(random_, Output::db)};
  const Average average{.mode = one_of(random_, {AverageMode::min, AverageMode::median, AverageMode::median}),
                        .frames = one_of(random_, {0, 0, 1, 6, 1024, 1025})};
  const int count = one_of(random_, {5, 1024, 2500});
  Channels signal = noise(random_, 2, 8 * count);
  // Silence, and then a rise of 120 dB.
  for (int at = 0; at < 8 * count; ++at) signal[1][at] *= at < 3 * count ? 0 : std::pow(1e-6, 1 - at / (8.0 * count));
  signal[0][9] = NAN;
  const Bytes bytes = encode(frames, signal);
  Stream spectra = stream_of({frames, {Fft{.output = Output::power}}});
  const Floats powers = feed(spectra, bytes);
  Stream stream = stream_of({frames, {fft, average}});
  const Floats result = feed(stream, bytes);
  const int period = average.frames > 0 ? average.frames : count;
  ASSERT_EQ(std::ssize(result), (count + period - 1) / period * 10);
  for (int at = 0; at < std::ssize(result); ++at) {
    std::vector<double> column;
    for (int frame = at / 10 * period; frame < std::min(count, (at / 10 + 1) * period); ++frame) {
      if (const float power = powers[frame * 10 + at % 10]; !std::isnan(power)) column.push_back(power);
    }
    ASSERT_EQ(std::isnan(result[at]), column.empty());
    if (column.empty()) continue;
    std::ranges::sort(column);
    const double expected = average.mode == AverageMode::min
                                ? column[0]
                                : (column[column.size() / 2] + column[(column.size() - 1) / 2]) / 2;
    const double db =
        fft.output == Output::db ? result[at] : (fft.output == Output::magnitude ? 20 : 10) * std::log10(result[at]);
    const bool is_exact = average.mode == AverageMode::min || std::min(count, period) <= 1024;
    EXPECT_NEAR(std::max(db, -200.0), std::max(10 * std::log10(expected), -200.0), is_exact ? 1e-3 : 0.1);
  }
  const Floats again = feed(stream, bytes);
  EXPECT_TRUE(std::ranges::equal(std::as_bytes(std::span(again)), std::as_bytes(std::span(result))));
}

TEST(Median, IsRefusedAtOnceWhereItCannotWork) {
  const auto refuses = [](const Recipe& recipe, const char* words) {
    EXPECT_THAT([&] { Stream{recipe}; }, ::testing::ThrowsMessage<SettingsError>(::testing::HasSubstr(words)));
  };
  const Average median{AverageMode::median};
  refuses({Frames{.frame_size = 1 << 22}, {Fft{}, median}}, "set frames to at most 511");
  refuses({Frames{}, {Fft{}, Correlate{}, median}}, "no sign");
  EXPECT_THROW(Plan({Frames{}, {Fft{}, median}}), SettingsError);
}

}  // namespace
}  // namespace spectral::test
