// The elements that take audio and choose their own frames, while they play.
#include <gst/controller/controller.h>

#include "elements/audio.h"

namespace spectral::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

SPECTRAL_ELEMENT_SUITE(PlayingThrough, 1);

Floats floats_in(const std::vector<Buffer>& buffers) {
  Floats all;
  for (const Buffer& buffer : buffers) std::ranges::copy(to_floats(to_bytes(buffer.get())), std::back_inserter(all));
  return all;
}

auto are_near(const Floats& expected) { return ::testing::Pointwise(::testing::FloatNear(1e-4), expected); }

TEST_P(PlayingThrough, EachBlockLeavesOnceItIsWholeWithItsOwnTime) {
  Chain chain("cudaconvolve name=c taps=<0.0,1.0> block-size=4 tail=keep", caps_of(kMono));
  EXPECT_EQ(gst_harness_query_latency(chain.harness()), 4 * GST_MSECOND);
  chain.push(to_buffer(ramp(1, 3), 50 * GST_MSECOND));
  EXPECT_TRUE(chain.take().empty());
  chain.push(to_buffer(ramp(4, 3), 53 * GST_MSECOND));
  const std::vector<Buffer> first = chain.take();
  EXPECT_THAT(floats_in(first), are_near({0, 1, 2, 3}));
  EXPECT_EQ(first.at(0)->pts, 50 * GST_MSECOND);
  EXPECT_EQ(first[0]->duration, 4 * GST_MSECOND);
  const std::vector<Buffer> rest = chain.finish();
  EXPECT_THAT(floats_in(rest), are_near({4, 5, 6}));
  EXPECT_EQ(rest.at(0)->pts, 54 * GST_MSECOND);
  EXPECT_FALSE(GST_BUFFER_IS_DISCONT(rest[0].get()));
}

TEST_P(PlayingThrough, ASeekForgetsThePastAndAGapIsSilence) {
  Chain chain("cudaconvolve taps=<1.0,1.0> block-size=2", caps_of(kMono));
  chain.push(to_buffer(ramp(7, 5), 0));
  chain.take();
  chain.seek(GST_SECOND);
  chain.push(to_buffer(ramp(1, 2), GST_SECOND));
  chain.send(gst_event_new_gap(1002 * GST_MSECOND, 3 * GST_MSECOND));
  EXPECT_THAT(chain.finish_floats(), are_near({1, 3, 2, 0, 0}));
}

TEST_P(PlayingThrough, AResponseThatCannotWorkIsAWarningAndAnotherFadesIn) {
  Chain chain("cudaconvolve name=c taps=<1.0> block-size=4", caps_of(kMono));
  const Bytes ones = samples(std::vector<double>(100, 1));
  chain.push_all(ones);
  chain.set("c", "outputs", "3");
  chain.push_all(ones);
  EXPECT_THAT(chain.warning(), HasSubstr("outputs=3 needs 3"));
  chain.set("c", "outputs", "0");
  chain.set("c", "taps", "<0.0,3.0>");
  chain.push_all(ones);
  chain.set("c", "block-size", "7");
  chain.set("c", "backend", "cpu");
  chain.push_all(ones);
  EXPECT_EQ(gst_harness_query_latency(chain.harness()), 7 * GST_MSECOND);
  Floats expected(400);
  for (int at = 0; at < 400; ++at) expected[at] = 1 + std::clamp(static_cast<float>(at - 200) / 32, 0.0F, 2.0F);
  EXPECT_THAT(chain.finish_floats(), are_near(expected));
  EXPECT_EQ(chain.error(), "");
}

TEST_P(PlayingThrough, APitchIsOneKernelAndPostsWhatIsVoiced) {
  Chain chain("cudapitch max-frequency=400 interval=500000000", caps_of(kMono));
  EXPECT_EQ(gst_harness_query_latency(chain.harness()), 256 * GST_MSECOND);
  std::vector<double> signal = tone(0.1, 370);
  signal.resize(990);
  chain.push_all(samples(signal), 100);
  EXPECT_THAT(chain.output_caps(), HasSubstr("extra-values=(string)< clarity >"));
  EXPECT_EQ(chain.finish_floats().size(), 100U * 5);
  const std::vector<const GstStructure*> messages = chain.messages("spectral-peaks");
  ASSERT_EQ(messages.size(), 2U);
  EXPECT_THAT(column(messages[0], "frequency"), ElementsAre(::testing::DoubleNear(100, 0.1)));
  EXPECT_THAT(column(messages[0], "clarity"), ElementsAre(::testing::Gt(0.95)));
  EXPECT_THAT(column(messages[1], "frequency"), ElementsAre());
  EXPECT_THAT(chain.plans(), ElementsAre(fused("cudapitch")));
}

TEST_P(PlayingThrough, NoiseTrackingStartsAndStopsByItsPropertyAlone) {
  Chain chain(
      "cudaframer frame-size=32 tail=pad ! cudafft ! cudafftfilter name=f mode=wiener sigma=0 ! cudaifft ! "
      "cudaoverlapadd",
      caps_of(kMono));
  const Bytes hum = samples(tone(0.125, 1000));
  const auto last_peak = [&] {
    chain.push_all(hum, 400);
    const Floats all = floats_in(chain.take());
    return *std::max_element(all.end() - 100, all.end());
  };
  EXPECT_NEAR(last_peak(), 1, 1e-4);
  chain.set("f", "sigma", "-1");
  EXPECT_NEAR(last_peak(), 0.1, 0.01);
  chain.set("f", "sigma", "0");
  EXPECT_NEAR(last_peak(), 1, 1e-4);
  const gst::Object<GstControlSource> source(gst_interpolation_control_source_new());
  gst_timed_value_control_source_set(GST_TIMED_VALUE_CONTROL_SOURCE(source.get()), 0, -1);
  auto* const filter = GST_OBJECT(chain.element("f").get());
  gst_object_add_control_binding(filter, gst_direct_control_binding_new_absolute(filter, "sigma", source.get()));
  EXPECT_NEAR(last_peak(), 1, 1e-4);
  EXPECT_THAT(chain.warning(), HasSubstr("a control source cannot"));
}

}  // namespace
}  // namespace spectral::test
