#include <gst/controller/controller.h>

#include <clocale>
#include <cmath>

#include "elements/audio.h"

namespace spectral::test {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::MatchesRegex;

SPECTRAL_ELEMENT_SUITE(PeakElement, 1);
SPECTRAL_ELEMENT_SUITE(RandomPeakElement, 10);

// Frames of 20 ms, end to end.
const std::string kSpectra = "cudaframer frame-size=20 overlap=0 center=false ! cudafft ! ";

TEST_P(RandomPeakElement, MatchesTheReference) {
  Frames frames = random_frames(random_, 32 << between(random_, 0, 4));
  frames.center = false;
  frames.tail = Tail::drop;
  frames.remove_mean = false;
  const Peaks peaks{.max_peaks = between(random_, 1, 5),
                    .threshold = -40,
                    .prominence = one_of(random_, {0.0, 6.0}),
                    .min_distance = between(random_, 0, 4),
                    .max_frequency = frames.center_frequency + 15001,
                    .interpolation = any_up_to(random_, Interpolation::none),
                    .ignore_dc = one_in(random_, 2)};
  Channels signal = noise(random_, frames.signal.channels, 3 * frames.fft_size);
  Chain chain(launch(frames) + " ! cudafft ! " + launch(peaks), caps_of(frames.signal));
  chain.push_all(encode(frames, signal));
  EXPECT_TRUE(matches_peaks(chain.finish_floats(), reference_dft(reference_frames(frames, signal)), {}, peaks));
}

TEST_P(PeakElement, EachIntervalPostsItsStrongestFrameOrNothing) {
  Chain chain(kSpectra + "cudapeak", caps_of(kMono));
  std::vector<double> signal(240);
  std::ranges::copy(tone(0.2, 20, 0.1), &signal[20]);
  std::ranges::copy(tone(0.3, 20), &signal[60]);
  chain.push_all(samples(signal), 50);
  chain.finish();
  const auto messages = chain.messages("spectral-peaks");
  ASSERT_EQ(messages.size(), 3);
  EXPECT_THAT(column(messages[0], "frame"), ElementsAre(3));
  EXPECT_THAT(column(messages[0], "time"), ElementsAre(0.07));
  EXPECT_THAT(column(messages[0], "frequency"), ElementsAre(DoubleNear(300, 0.01)));
  EXPECT_THAT(column(messages[0], "level"), ElementsAre(DoubleNear(0, 0.01)));
  EXPECT_THAT(column(messages[1], "level"), IsEmpty());
  for (const char* name : {"timestamp", "stream-time", "running-time", "duration"})
    EXPECT_EQ(time_field(messages[1], name), 100 * GST_MSECOND) << name;
  EXPECT_EQ(time_field(messages[2], "duration"), 50 * GST_MSECOND);
}

TEST_P(PeakElement, PostsEveryFrameOrNone) {
  for (const auto& [setting, count] : {std::pair{"interval=0", 10}, std::pair{"post-messages=false", 0}}) {
    Chain chain(kSpectra + "cudapeak " + setting, caps_of(kMono));
    chain.push_all(samples(tone(0.2, 200)));
    chain.finish();
    EXPECT_EQ(chain.messages("spectral-peaks").size(), count);
  }
}

TEST_P(PeakElement, TheThresholdChangesWithoutANewPlan) {
  Chain chain(kSpectra + "cudapeak name=peak", caps_of(kMono));
  chain.push_all(samples(tone(0.2, 20, 0.1)));
  chain.set("peak", "threshold", "-10");
  chain.push_all(samples(tone(0.2, 20, 0.1)));
  const Floats slots = chain.finish_floats();
  EXPECT_NEAR(slots.at(2), -20, 0.01);
  EXPECT_TRUE(std::isnan(slots.at(6)));
  EXPECT_EQ(chain.plans().size(), 1);
}

TEST_P(PeakElement, AControlSourceActsFrameByFrame) {
  Chain chain(kSpectra + "cudapeak name=peak", caps_of(kMono));
  const gst::Object<GstControlSource> steps(gst_interpolation_control_source_new());
  gst_timed_value_control_source_set(GST_TIMED_VALUE_CONTROL_SOURCE(steps.get()), 0, -30);
  gst_timed_value_control_source_set(GST_TIMED_VALUE_CONTROL_SOURCE(steps.get()), 40 * GST_MSECOND, -10);
  GstObject* peak = GST_OBJECT(chain.element("peak").get());
  gst_object_add_control_binding(peak, gst_direct_control_binding_new_absolute(peak, "threshold", steps.get()));
  chain.push_all(samples(tone(0.2, 80, 0.1)));
  const Floats slots = chain.finish_floats();
  for (int frame = 0; frame < 4; ++frame) EXPECT_EQ(std::isnan(slots.at(4 * frame + 2)), frame >= 2) << frame;
}

TEST_P(PeakElement, CsvHasAHeaderAndALineAPeak) {
  Chain chain(kSpectra + "cudapeak interpolation=none threshold=-50 ! peakenc", caps_of(kMono));
  chain.push_all(samples(std::vector(20, 0.0)));
  chain.push_all(samples(tone(0.2, 20, 0.09, 1.05)));
  EXPECT_THAT(chain.finish_text(), MatchesRegex("frame,time,channel,rank,frequency,level,phase\n"
                                                "1,0.030000000,0,0,200,-20.91[0-9]*,1.0[45][0-9]*\n"));
}

TEST_P(PeakElement, JsonHasNullForAPhaseThatIsMissing) {
  Chain chain(
      "cudaframer frame-size=20 center=false center-frequency=433920000.5 ! cudafft output=power ! "
      "cudapeak interpolation=none ! peakenc format=jsonl",
      caps_of(kMono));
  chain.push_all(samples(tone(0.2, 20, 0.09)));
  EXPECT_THAT(chain.finish_text(), MatchesRegex(R"(\{"frame":0,"time":0.010000000,"channel":0,"rank":0,)"
                                                R"("frequency":433920200.5,"level":-20.91[0-9]*,"phase":null\}.)"));
}

TEST_P(PeakElement, AnEmptyStreamStillHasItsHeader) {
  EXPECT_EQ(Chain(kSpectra + "cudapeak ! peakenc", caps_of(kMono)).finish_text(),
            "frame,time,channel,rank,frequency,level,phase\n");
}

}  // namespace
}  // namespace spectral::test
