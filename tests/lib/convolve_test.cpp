#include <gmock/gmock.h>

#include "lib/streams.h"

namespace spectral::test {
namespace {

using Taps = std::vector<std::vector<float>>;

class ConvolveTest : public StreamTest {
 protected:
  static Recipe recipe_of(const Convolve& convolve, int channels) {
    return {frames_for(convolve, {.channels = channels, .rate = 8000}), {convolve}};
  }

  // Sparse, so that the direct sum is quick, but with both ends set.
  Taps random_taps(int responses, int length) {
    Taps all(responses, std::vector<float>(length));
    for (std::vector<float>& taps : all) {
      for (int count = 0; count < 24; ++count)
        taps[count == 0   ? 0
             : count == 1 ? length - 1
                          : between(random_, 0, length - 1)] = static_cast<float>(between(random_, -99, 99)) / 128;
      taps.back() = 0.5F;
    }
    return all;
  }

  // Interleaved.
  static std::vector<double> direct(const Convolve& convolve, const Channels& signal) {
    const std::size_t inputs = signal.size();
    const std::size_t given = convolve.taps.size();
    const bool is_matrix = convolve.outputs > 0 || (given != 1 && given != inputs);
    const std::size_t outputs = is_matrix ? given / inputs : inputs;
    const std::size_t length = signal[0].size() + (convolve.tail == Ringing::keep ? convolve.taps[0].size() - 1 : 0);
    std::vector<double> sums(length * outputs);
    const auto add = [&](std::size_t input, std::size_t output, std::size_t delay, double gain) {
      for (std::size_t at = 0; gain != 0 && at < signal[input].size() && at + delay < length; ++at)
        sums[(at + delay) * outputs + output] += gain * signal[input][at];
    };
    for (std::size_t output = 0; output < outputs; ++output) {
      add(output % inputs, output, 0, convolve.dry);
      for (std::size_t input = 0; input < inputs; ++input) {
        if (!is_matrix && input != output) continue;
        for (std::size_t delay = 0;
             const float tap : convolve.taps[is_matrix ? input * outputs + output : output % given])
          add(input, output, delay++, convolve.wet * tap);
      }
    }
    return sums;
  }

  // The settings change after `first` samples.
  Floats with_change(const Convolve& before, const Convolve& after, Channels& signal, std::size_t first) {
    const auto channels = static_cast<int>(signal.size());
    const Recipe recipe = recipe_of(before, channels);
    const Bytes bytes = encode(std::get<Frames>(recipe.source), signal);
    Stream stream = stream_of(recipe);
    Floats out;
    stream.push(std::as_bytes(std::span(bytes)).first(first * 4 * channels));
    stream.update(recipe_of(after, channels));
    take_all(stream, out);
    std::ranges::copy(feed(stream, {bytes.begin() + static_cast<std::ptrdiff_t>(first * 4 * channels), bytes.end()}),
                      std::back_inserter(out));
    return out;
  }
};

SPECTRAL_TEST_SUITE_OF(ConvolveTest, RandomConvolutions, 16);
SPECTRAL_TEST_SUITE_OF(ConvolveTest, Convolutions, 1);

TEST_P(RandomConvolutions, AreTheDirectSumWithTheSameBitsHoweverTheSignalIsSplit) {
  const int inputs = between(random_, 1, 3);
  const int size = one_of(random_, {1, 7, 16, 48, 256, 441});
  const int outputs = one_of(random_, {0, 0, 1, 2});
  const int responses = outputs > 0 ? inputs * outputs : one_of(random_, {1, inputs, 3 * inputs});
  const Convolve convolve{.taps = random_taps(responses, one_of(random_, {1, size + 1, 24 * size, 24 * size + 1,
                                                                          between(random_, 1, 300) * 40})),
                          .block_size = size,
                          .wet = one_of(random_, {1.0, -0.3}),
                          .dry = one_of(random_, {0.0, 0.7}),
                          .outputs = outputs,
                          .tail = any_up_to(random_, Ringing::keep)};
  Recipe recipe = recipe_of(convolve, inputs);
  auto& frames = std::get<Frames>(recipe.source);
  frames.signal.format = one_of(random_, {SampleFormat::f32, SampleFormat::s16});
  Stream stream = stream_of(recipe);
  for (const int length : {between(random_, 1, size), between(random_, 2000, 14000)}) {
    Channels signal = noise(random_, inputs, length);
    const Bytes bytes = encode(frames, signal);
    const Floats result = feed(stream, bytes);
    // Errors go with the size of all taps, of which a signal that is cut short may have met few.
    if (length > size || convolve.tail == Ringing::keep) {
      EXPECT_LT(relative_error(result, direct(convolve, signal)), 5e-6);
    }
    EXPECT_TRUE(feed(stream, bytes) == result);
  }
}

TEST_P(Convolutions, GoOnWhereTheirRingsTurnAfterMillionsOfSamples) {
  const Convolve convolve{.taps = random_taps(1, 20000), .block_size = 64};
  Channels signal = noise(random_, 8, 300000);
  Stream stream = stream_of(recipe_of(convolve, 8));
  const Floats result = feed(stream, encode(Frames{.signal = {.channels = 8}}, signal));
  EXPECT_LT(relative_error(result, direct(convolve, signal)), 5e-6);
}

TEST_P(Convolutions, FadeFromTheOldResultToThatOfTheNewSettingsWithAllItsPast) {
  const Convolve before{.taps = random_taps(2, 300), .block_size = 32, .dry = 0.5};
  Channels signal = noise(random_, 2, 9000);
  for (const Convolve& after : {Convolve{.taps = random_taps(4, 5000), .block_size = 32, .wet = 2},
                                Convolve{.taps = before.taps, .block_size = 32, .wet = 0.2, .dry = 1}}) {
    const Floats result = with_change(before, after, signal, 6000);
    std::vector<double> expected = direct(after, signal);
    const std::vector<double> old = direct(before, signal);
    // The fade starts with the first block that is not out yet, and lasts 20 ms.
    for (std::size_t at = 0; at < expected.size(); ++at) {
      const std::size_t sample = at / 2;
      expected[at] = std::lerp(old[at], expected[at], std::clamp((static_cast<double>(sample) - 5984) / 160, 0.0, 1.0));
    }
    EXPECT_LT(relative_error(result, expected), 5e-6);
  }
}

TEST_P(Convolutions, ChangeTheirBlocksWithoutASeam) {
  const Convolve before{.taps = random_taps(1, 3000), .block_size = 64, .tail = Ringing::keep};
  Convolve after = before;
  after.block_size = 25;
  Channels signal = noise(random_, 2, 6000);
  for (const std::size_t first : {0, 10, 3200, 4001, 6000}) {
    const Floats result = with_change(before, after, signal, first);
    EXPECT_LT(relative_error(result, direct(before, signal)), 5e-6) << first;
  }
}

TEST(Convolution, NamesWhatDoesNotFit) {
  const auto refuses = [](const Convolve& convolve, const char* words) {
    EXPECT_THAT(
        [&] {
          Stream({frames_for(convolve, {.channels = 2}), {convolve}});
        },
        ::testing::ThrowsMessage<SettingsError>(::testing::HasSubstr(words)));
  };
  refuses({}, "set location or taps");
  refuses({.taps = {{1}, {1}, {1}}}, "has 3 channels and the input has 2");
  refuses({.taps = {{1}, {1}}, .outputs = 3}, "outputs=3 needs 6");
  refuses({.taps = {{1, NAN}}}, "not finite");
  refuses({.taps = {{1}}, .block_size = 0}, "block-size=0");
  const Convolve fine{.taps = {{1}}};
  EXPECT_THROW(Plan({frames_for(fine, {}), {fine}}), SettingsError);
  EXPECT_THROW(Stream({Frames{}, {fine}}), SettingsError);
}

}  // namespace
}  // namespace spectral::test
