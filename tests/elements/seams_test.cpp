// A signal that goes there and back has no seam where its filter or its framing changes.
#include <cmath>
#include <numbers>

#include "elements/audio.h"

namespace spectral::test {
namespace {

SPECTRAL_ELEMENT_SUITE(Seamless, 1);
SPECTRAL_ELEMENT_SUITE(RandomSeamless, 20);

constexpr Signal kPhone{.rate = 8000};
constexpr double kCycles = 0.0125;  // 100 Hz.
constexpr int kSamples = 24000;

std::string loop_with(const std::string& framer, const std::string& filter, const std::string& link = "") {
  return text("cudaframer name=framer ", framer, " ! cudafft ! cudafftfilter name=filter ", filter, link,
              " ! cudaifft ! cudaoverlapadd name=adder");
}

// A low pass of linear phase, whose gain for the tone is `gain`.
std::vector<double> low_pass(int count, double gain = 1) {
  std::vector<double> taps(count);
  double response = 0;
  for (int at = 0; at < count; ++at) {
    taps[at] = std::pow(std::sin(std::numbers::pi * (at + 1) / (count + 1)), 2);
    response += taps[at] * std::cos(2 * std::numbers::pi * kCycles * (at - (count - 1) / 2.0));
  }
  for (double& tap : taps) tap *= gain / response;
  return taps;
}

std::string tap_list(const std::vector<double>& taps) {
  std::string list;
  for (const double tap : taps) list += text(list.empty() ? "<" : ", ", "(double)", tap);
  return list + ">";
}

// Plays the tone, and calls `change` with the number of each piece before it. The output has every sample in its place.
Floats play_tone(Chain& chain, int piece_bytes, const std::function<void(int)>& change) {
  const Bytes input = samples(tone(kCycles, kSamples));
  for (int at = 0; at < std::ssize(input); at += piece_bytes) {
    change(at / piece_bytes);
    chain.push(to_buffer(std::span(input).subspan(at, std::min<int>(piece_bytes, input.size() - at))));
  }
  Floats output;
  for (const Buffer& buffer : chain.finish()) {
    EXPECT_EQ(buffer->pts, output.size() * GST_SECOND / kPhone.rate);
    EXPECT_EQ(GST_BUFFER_IS_DISCONT(buffer.get()), output.empty());
    std::ranges::copy(to_floats(to_bytes(buffer.get())), std::back_inserter(output));
  }
  EXPECT_EQ(chain.error(), "");
  EXPECT_EQ(output.size(), kSamples);
  return output;
}

// The largest difference in [begin, end) from the tone, `delay` samples late and times `gain`.
double distance(const Floats& output, int begin, int end, double gain = 1, double delay = 0) {
  const std::vector<double> expected = tone(kCycles, end, gain, -2 * std::numbers::pi * kCycles * delay);
  double most = 0;
  for (int at = begin; at < end; ++at) most = std::max(most, std::abs(output.at(at) - expected[at]));
  return most;
}

// How much the output bends, beside a full-scale tone. A step or a corner makes that hundreds.
double roughness(const Floats& output) {
  double most = 0;
  for (int at = 3000; at < kSamples - 3000; ++at)
    most = std::max<double>(most, std::abs(output.at(at + 1) - 2 * output[at] + output[at - 1]));
  return most / std::pow(2 * std::numbers::pi * kCycles, 2);
}

TEST_P(RandomSeamless, AToneInTheBandStaysAsItIsThroughAnyFraming) {
  const std::string link = one_of(random_, {"", " ! queue", " ! tee name=t t. ! fakesink async=false t."});
  Chain chain(loop_with("frame-size=512", "max-frequency=2000", link), caps_of(kPhone), one_in(random_, 2));
  // Pieces may end inside a sample, and changes may come faster than they can be faded.
  const int piece_bytes = between(random_, 100, 3000);
  const int rarity = one_of(random_, {1, 5, 20});
  const Floats output = play_tone(chain, piece_bytes, [&](int piece) {
    if (piece * piece_bytes < 4 * 3000 || !one_in(random_, rarity)) return;
    chain.set("framer", "frame-size", one_of(random_, {"256", "400", "512", "1024"}));
    chain.set("framer", "overlap", one_of(random_, {"0.5", "0.75"}));
    chain.set("framer", "window", one_of(random_, {"hann", "blackman"}));
    chain.set("framer", "center", one_of(random_, {"true", "false"}));
    chain.set("framer", "pad-mode", one_of(random_, {"zero", "reflect"}));
    chain.set("framer", "tail", one_of(random_, {"drop", "pad"}));
  });
  EXPECT_LT(distance(output, 1024, kSamples - 2048), 1e-4);
}

TEST_P(RandomSeamless, AToneOutOfTheBandStaysOutThroughAnyFraming) {
  Chain chain(loop_with("frame-size=512", "min-frequency=2000"), caps_of(kPhone));
  const Floats output = play_tone(chain, 2000, [&](int piece) {
    if (piece > 5 && one_in(random_, 4)) chain.set("framer", "frame-size", text(between(random_, 64, 256) * 4));
  });
  EXPECT_LT(distance(output, 1024, kSamples - 2048, 0), 1e-4);
}

TEST_P(RandomSeamless, AFirFadesToItsNewTaps) {
  const int before = one_of(random_, {9, 31, 61});
  const int after = one_of(random_, {before, 5, 45});
  const double gain = one_of(random_, {1.0, 0.25, -1.0});
  const int frame = one_of(random_, {16, 100, 400});
  Chain chain(loop_with(text("frame-size=", frame, " fft-size=512 window=rectangular overlap=0 tail=pad"),
                        text("mode=fir taps=\"", tap_list(low_pass(before)), "\""),
                        one_of(random_, {"", " ! tee name=t t. ! fakesink async=false t."})),
              caps_of(kPhone));
  const bool reframes = one_in(random_, 2);
  const Floats output = play_tone(chain, 4 * 1000, [&](int piece) {
    if (piece == 10) chain.set("filter", "taps", tap_list(low_pass(after, gain)));
    if (piece == 10 && reframes) chain.set("framer", "frame-size", "128");
    if (piece == 15) chain.set("adder", "tail", "keep");
    if (piece == 16) chain.set("adder", "tail", "drop");
  });
  EXPECT_LT(distance(output, 100, 9500, 1, (before - 1) / 2.0), 1e-5);
  EXPECT_LT(distance(output, 10500, kSamples, gain, (after - 1) / 2.0), 1e-5);
  EXPECT_LT(roughness(output), 1.2);
}

TEST_P(Seamless, ASliderIsFollowedWhileItMoves) {
  Chain chain(loop_with("frame-size=32 fft-size=128 window=rectangular overlap=0 tail=pad",
                        text("mode=fir taps=\"", tap_list(low_pass(61)), "\"")),
              caps_of(kPhone));
  const auto gain_at = [](int sample) { return 1 - static_cast<double>(sample) / kSamples; };
  const Floats output = play_tone(
      chain, 4 * 32, [&](int piece) { chain.set("filter", "taps", tap_list(low_pass(61, gain_at(32 * piece)))); });
  for (int at = 1000; at < kSamples - 80; at += 1000) EXPECT_LT(distance(output, at, at + 80, gain_at(at), 30), 0.02);
  EXPECT_LT(roughness(output), 1.2);
}

TEST_P(Seamless, TheModeChangesWithTheFramingThatItNeeds) {
  Chain chain(loop_with("frame-size=256 fft-size=512 tail=pad", ""), caps_of(kPhone));
  const Floats output = play_tone(chain, 4 * 1000, [&](int piece) {
    if (piece != 8 && piece != 16) return;
    chain.set("filter", "mode", piece == 8 ? "fir" : "band");
    chain.set("filter", "taps", piece == 8 ? tap_list(low_pass(41)) : "< >");
    chain.set("framer", "window", piece == 8 ? "rectangular" : "hann");
    chain.set("framer", "overlap", piece == 8 ? "0" : "0.75");
  });
  EXPECT_LT(distance(output, 9000, 15000, 1, 20), 1e-5);
  EXPECT_LT(distance(output, 17000, kSamples), 1e-5);
  EXPECT_LT(roughness(output), 1.2);
  EXPECT_EQ(chain.warning(), "");
}

TEST_P(Seamless, ABandFadesWhetherOrNotTheFramesOverlap) {
  // The tone lies on a bin.
  for (const char* framer : {"frame-size=400 window=rectangular overlap=0 center=false", "frame-size=400"}) {
    Chain chain(loop_with(framer, "max-frequency=1000"), caps_of(kPhone));
    const Floats output = play_tone(chain, 4 * 1000, [&](int piece) {
      if (piece == 10) chain.set("filter", "invert", "true");
    });
    EXPECT_LT(distance(output, 1000, 9000), 1e-5) << framer;
    EXPECT_LT(distance(output, 11000, kSamples - 1000, 0), 1e-5) << framer;
    EXPECT_LT(roughness(output), 1.2) << framer;
  }
}

TEST_P(RandomSeamless, IntegersAndChannelsThatWereNotTakenComeThroughAFade) {
  Frames frames{.signal = {any_up_to(random_, SampleFormat::f64), 3, 8000}};
  Channels signal = noise(random_, 3, 3000);
  const Bytes input = encode(frames, signal);
  const std::size_t stride = input.size() / 3000;
  Chain chain(loop_with("frame-size=64 tail=pad channels=1", "invert=true"), caps_of(frames.signal));
  chain.push_all({input.begin(), input.begin() + 1000 * stride});
  chain.set("framer", "channels", "2");
  chain.push_all({input.begin() + 1000 * stride, input.end()});
  // Channel 1 fades in and channel 2 out, over 20 ms once a frame has passed.
  for (int at = 0; at < 3000; ++at) {
    const double share = std::clamp((at - 1064 + 0.5) / 160, 0.0, 1.0);
    signal[1][at] *= 0.5 - 0.5 * std::cos(std::numbers::pi * share);
    signal[2][at] *= 0.5 + 0.5 * std::cos(std::numbers::pi * share);
  }
  Chain reader("cudaframer frame-size=3000 center=false window=rectangular", caps_of(frames.signal));
  reader.push_all(chain.finish_bytes());
  const Floats output = reader.finish_floats();
  const double half_step = frames.signal.format <= SampleFormat::s8    ? 0x1p-8
                           : frames.signal.format == SampleFormat::s16 ? 0x1p-16
                                                                       : 0;
  for (int at = 0; at < 9000; ++at)
    ASSERT_NEAR(output.at(at), signal[at / 3000][at % 3000], (at < 3000 ? 0 : half_step) + 2e-7) << at;
}

TEST_P(Seamless, AChangeJustBeforeABreakOrTheEndLosesNoSample) {
  for (const int left : {0, 1, 100, 600}) {
    Chain chain(loop_with("frame-size=256", ""), caps_of(kPhone));
    const std::vector<double> signal = noise(random_, 1, 2 * (1000 + left))[0];
    auto next = signal.begin();
    for (const char* size : {"512", "128"}) {
      chain.push(to_buffer(samples({next, next + 1000}), GST_CLOCK_TIME_NONE, GST_BUFFER_FLAG_DISCONT));
      chain.set("framer", "frame-size", size);
      chain.push(to_buffer(samples({next + 1000, next + 1000 + left})));
      next += 1000 + left;
    }
    EXPECT_LE(relative_error(chain.finish_floats(), signal), 2e-4) << left;
  }
}

TEST_P(Seamless, AnApplicationsEditIsNeverLeftOut) {
  Chain chain(loop_with("frame-size=256 tail=pad", ""), caps_of(kPhone));
  chain.probe("filter", [](GstBuffer* buffer) { gst_buffer_memset(buffer, 0, 0, gst_buffer_get_size(buffer)); });
  const Floats output = play_tone(chain, 4000, [&](int piece) {
    if (piece == 10) chain.set("framer", "frame-size", "128");
  });
  EXPECT_EQ(distance(output, 0, kSamples, 0), 0);
}

}  // namespace
}  // namespace spectral::test
