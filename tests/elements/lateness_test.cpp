// Behind a slow sink, whole results are dropped, and never a picture that another result needs.
#include "elements/chain.h"

namespace spectral::test {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::Not;

SPECTRAL_ELEMENT_SUITE(SlowSink, 4);

constexpr int kPannedSide = 64;
constexpr GstClockTime kPicture = 40 * GST_MSECOND;

// Noise that moves right by two pixels in each picture.
class Panning {
 public:
  Panning(std::mt19937& random, const std::string& tiler, const std::string& rest)
      : chain(text("cudatile2d tile-width=0 remove-mean=true ", tiler, " ! cudafft ! ", rest),
              text("video/x-raw, format=GRAY8, framerate=25/1, width=", kPannedSide, ", height=", kPannedSide)),
        pixels_(std::size_t{kPannedSide} * kPannedSide) {
    std::ranges::generate(pixels_, std::ref(random));
  }

  void push() {
    chain.push(to_buffer(pixels_, pictures_++ * kPicture));
    for (auto line = pixels_.begin(); line != pixels_.end(); line += kPannedSide)
      std::rotate(line, line + kPannedSide - 2, line + kPannedSide);
  }

  // The sink reports that the next `count` pictures will be too late.
  void report(int count) const {
    gst_harness_push_upstream_event(
        chain.harness(), gst_event_new_qos(GST_QOS_TYPE_UNDERFLOW, 2, 1, (pictures_ + count - 1) * kPicture));
  }

  // The pictures that gave a result, each of which must be the true motion.
  std::vector<int> finish() {
    std::vector<int> numbers;
    for (const Buffer& buffer : chain.finish()) {
      numbers.push_back(static_cast<int>(buffer->pts / kPicture));
      const Floats slot = to_floats(to_bytes(buffer.get()));
      EXPECT_NEAR(slot.at(0), 2, 1e-3) << numbers.back();
      EXPECT_NEAR(slot.at(1), 0, 1e-3) << numbers.back();
    }
    EXPECT_EQ(chain.error(), "");
    return numbers;
  }

  Chain chain;

 private:
  Bytes pixels_;
  int pictures_ = 0;
};

TEST_P(SlowSink, LosesWholeResultsOfACorrelation) {
  for (const int step : {1, 2}) {
    Panning panning(random_, "", text("cudacorrelate reference=", step == 1 ? "previous" : "pair", " ! cudapeak"));
    std::vector<int> expected;
    for (int picture = 0, late = 0; picture < 40; ++picture, --late) {
      if (late <= 0 && picture > 0 && one_in(random_, 3)) panning.report(late = between(random_, 1, 3));
      panning.push();
      if (late <= 0 && picture > 0 && picture % step == step - 1) expected.push_back(picture);
    }
    EXPECT_EQ(panning.finish(), expected);
    EXPECT_EQ(panning.chain.count(GST_MESSAGE_QOS) + expected.size(), step == 1 ? 39 : 20);
  }
}

TEST_P(SlowSink, OnAnotherBranchCostsACorrelationNoPicture) {
  Panning panning(random_, "", "tee name=t t. ! fakesink name=slow async=false t. ! cudacorrelate ! cudapeak");
  panning.push();
  gst_pad_push_event(GST_PAD(panning.chain.element("slow")->sinkpads->data),
                     gst_event_new_qos(GST_QOS_TYPE_UNDERFLOW, 2, 1, 2 * kPicture));
  for (int picture = 1; picture < 5; ++picture) panning.push();
  EXPECT_THAT(panning.finish(), ElementsAre(1, 2, 3, 4));
}

TEST_P(SlowSink, CostsNothingWithoutQosOrBeforeAnAverage) {
  Panning unhurried(random_, "qos=false", "cudacorrelate ! cudapeak");
  Panning averaged(random_, "", "cudacorrelate ! cudaaverage frames=2 ! cudapeak");
  for (Panning* panning : {&unhurried, &averaged}) {
    panning->push();
    panning->report(2);
    for (int picture = 1; picture < 5; ++picture) panning->push();
  }
  EXPECT_THAT(unhurried.finish(), ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(averaged.finish(), ElementsAre(1, 3));
}

// As a leaky queue does.
TEST_P(SlowSink, SpectraThatAreLostOnTheWayMakeNoWrongPair) {
  for (const char* reference : {"previous", "pair"}) {
    Panning panning(random_, "",
                    text("identity drop-probability=0 name=leak ! cudacorrelate reference=", reference, " ! cudapeak"));
    for (int picture = 0; picture < 40; ++picture) {
      panning.chain.set("leak", "drop-probability", picture > 0 && one_in(random_, 4) ? "1" : "0");
      panning.push();
    }
    EXPECT_THAT(panning.finish(), Not(IsEmpty()));
  }
}

}  // namespace
}  // namespace spectral::test
