// Sample clocks that are off their nominal rate.
#include "elements/audio.h"

namespace spectral::test {
namespace {

SPECTRAL_ELEMENT_SUITE(Drifting, 6);

// A sound card that says 1000 Hz.
struct Card {
  double ppm = 0;
  int buffer_samples = 1;
  int jitter_ms = 0;  // Timestamps but the first are off by up to so much, either way.

  static Card random(std::mt19937& random, int seed) {
    return {std::array{100.0, -100.0, 500.0, -500.0, 333.0, -41.0}.at(seed % 6), one_of(random, {50, 200, 1000}),
            one_of(random, {0, 0, 25})};
  }

  double seconds(std::int64_t sample) const { return 1 + static_cast<double>(sample) / 1000 / (1 + ppm / 1e6); }
  // How far times may be from those: their lag behind the drift, and the jitter that hides it.
  double tolerance() const { return 0.012 + jitter_ms / 1000.0; }

  void play(const Chain& chain, std::mt19937& random, std::span<const double> signal) const {
    for (std::size_t at = 0; at < signal.size(); at += buffer_samples) {
      const double time = seconds(at) + (at == 0 ? 0 : between(random, -jitter_ms, jitter_ms) / 1000.0);
      chain.push(to_buffer(samples({&signal[at], &signal[at] + buffer_samples}), std::llround(time * 1e9)));
    }
  }
};

// Even 41 ppm add up to a jump in so many samples.
constexpr int kLength = 1'200'000;

// Each buffer starts where the last has ended, and at its time by the card. Its offset counts `step` samples.
void expect_unbroken(const std::vector<Buffer>& buffers, const Card& card, int step) {
  ASSERT_GT(buffers.size(), 100);
  for (std::size_t at = 1; at < buffers.size(); ++at) {
    const GstBuffer& last = *buffers[at - 1];
    const GstBuffer& next = *buffers[at];
    ASSERT_FALSE(GST_BUFFER_IS_DISCONT(&next)) << at;
    ASSERT_LE(std::abs(GST_CLOCK_DIFF(last.pts + last.duration, next.pts)), 1) << at;
    ASSERT_NEAR(static_cast<double>(next.pts) / 1e9, card.seconds(next.offset * step), card.tolerance()) << at;
  }
}

TEST_P(Drifting, FramesFollowTheClockWithNoBreak) {
  const Card card = Card::random(random_, GetParam().seed);
  Chain chain("cudaframer frame-size=16 hop-size=100 ! cudafft ! cudapeak post-messages=false", caps_of(kMono));
  card.play(chain, random_, std::vector(kLength, 0.0));
  const std::vector<Buffer> out = chain.finish();
  expect_unbroken(out, card, 100);
  EXPECT_EQ(out.back()->offset_end, 1 + kLength / 100);
}

TEST_P(Drifting, AFirFilterDropsNothing) {
  const Card card = Card::random(random_, GetParam().seed);
  Chain chain(
      "cudaframer frame-size=500 fft-size=512 window=rectangular overlap=0 tail=pad ! cudafft ! cudafftfilter mode=fir "
      "taps=\"<0.25, 0.5, 0.25>\" ! cudaifft ! cudaoverlapadd",
      caps_of(kMono));
  card.play(chain, random_, std::vector(kLength, 1.0));
  const std::vector<Buffer> out = chain.finish();
  expect_unbroken(out, card, 1);
  Floats all;
  for (const Buffer& buffer : out) std::ranges::copy(to_floats(to_bytes(buffer.get())), std::back_inserter(all));
  ASSERT_EQ(all.size(), kLength);
  EXPECT_EQ(std::ranges::count_if(all, [](float sample) { return std::abs(sample - 1) > 1e-5; }), 2);
}

TEST_P(Drifting, NoAverageOrMessageIsSplit) {
  const Card card = Card::random(random_, GetParam().seed);
  Chain chain(
      "cudaframer frame-size=16 hop-size=50 ! cudafft ! tee name=t t. ! cudapeak interval=1000000000 ! fakesink "
      "async=false t. ! cudaaverage interval=1000000000",
      caps_of(kMono));
  card.play(chain, random_, std::vector(kLength, 1.0));
  const std::vector<Buffer> out = chain.finish();
  EXPECT_NEAR(static_cast<double>(out.size()), card.seconds(kLength) - 1, 1.05);
  for (std::size_t at = 0; at < out.size(); ++at) ASSERT_EQ(out[at]->pts / GST_SECOND, 1 + at);
  for (guint64 second = 1; const GstStructure* message : chain.messages("spectral-peaks"))
    ASSERT_EQ(time_field(message, "timestamp"), second++ * GST_SECOND);
}

TEST_P(Drifting, ADropoutIsStillABreak) {
  Card card = Card::random(random_, GetParam().seed);
  card.jitter_ms = 0;
  Chain chain("cudaframer frame-size=2 hop-size=10", caps_of(kMono));
  card.play(chain, random_, std::vector(200'000, 0.0));
  chain.take();
  const auto late = static_cast<GstClockTime>(std::llround((card.seconds(200'000) + 0.06) * 1e9));
  chain.push(to_buffer(ramp(0, 50), late));
  const std::vector<Buffer> out = chain.take();
  EXPECT_TRUE(GST_BUFFER_IS_DISCONT(out.back().get()));
  EXPECT_EQ(out.back()->pts, late);
}

TEST_P(Drifting, JitterAloneMovesNothingHoweverLongItLasts) {
  const Card card{0, 50, 35};
  Chain chain("cudaframer frame-size=2 hop-size=100", caps_of(kMono));
  card.play(chain, random_, std::vector(60'000, 0.0));
  for (const Buffer& buffer : chain.finish()) ASSERT_EQ(buffer->pts, GST_SECOND + buffer->offset * 100 * GST_MSECOND);
}

}  // namespace
}  // namespace spectral::test
