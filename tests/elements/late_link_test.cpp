// Elements that need the source, linked to a chain that is already playing.
#include "elements/audio.h"
#include "elements/branch.h"
#include "elements/video.h"

namespace spectral::test {
namespace {

SPECTRAL_ELEMENT_SUITE(LateLinks, 8);

const std::string kLateSink = " ! appsink name=sink async=false sync=false wait-on-eos=false";

// The queue holds results that were made before anyone wanted their source.
class Backlog {
 public:
  explicit Backlog(const Chain& chain) : pad_(gst_element_get_static_pad(chain.element("queue").get(), "src")) {
    const auto hold = [](GstPad*, GstPadProbeInfo*, void*) { return GST_PAD_PROBE_OK; };
    probe_ = gst_pad_add_probe(pad_.get(), GstPadProbeType(GST_PAD_PROBE_TYPE_BLOCK | GST_PAD_PROBE_TYPE_BUFFER), hold,
                               nullptr, nullptr);
  }
  void await() const {
    wait_until([&] { return gst_pad_is_blocking(pad_.get()) != FALSE; });
  }
  void release() const { gst_pad_remove_probe(pad_.get(), probe_); }

 private:
  gst::Object<GstPad> pad_;
  gulong probe_;
};

const std::string kQueueAndTee = " ! queue name=queue max-size-time=0 ! tee name=t ! identity";

TEST_P(LateLinks, OverlapAddStartsWithTheNextFramesOfASignal) {
  const int size = one_of(random_, {32, 100, 256});
  Chain chain(text("cudaframer tail=pad frame-size=", size, " ! cudafft", kQueueAndTee), caps_of(kMono));
  const std::vector<double> signal = noise(random_, 1, 9000)[0];
  const auto push = [&](int begin, int end) {
    chain.push_all(samples({signal.begin() + begin, signal.begin() + end}), 4 * between(random_, 50, 400));
  };
  const Backlog backlog(chain);
  push(0, 3000);
  backlog.await();
  const Branch branch(new_output(chain.element("t").get()),
                      text(one_of(random_, {"", "queue ! "}), "cudaifft ! cudaoverlapadd", kLateSink));
  backlog.release();
  // The request for the source has gone out once a buffer is through, and a drain waits for that.
  gst_pad_peer_query(chain.harness()->srcpad, gst::Query(gst_query_new_drain()).get());
  push(3000, 9000);
  chain.finish();
  ASSERT_EQ(chain.error(), "");

  Floats output;
  while (const Buffer buffer = branch.pull()) {
    const Floats values = to_floats(to_bytes(buffer.get()));
    const auto first = static_cast<std::size_t>(buffer->pts / GST_MSECOND);
    for (std::size_t at = 0; at < values.size(); ++at)
      ASSERT_NEAR(values[at], signal.at(first + at), 1e-5) << first + at;
    output.insert(output.end(), values.begin(), values.end());
  }
  EXPECT_GE(output.size(), 6000 - size);
}

TEST_P(LateLinks, OverlapAddAndTheOverlayStartWithTheNextPicture) {
  std::vector<Video> pictures;
  for (int index = 0; index < 6; ++index) pictures.emplace_back(random_, "GRAY8", 64, 48);
  const bool draws = GetParam().seed % 2 == 1;
  Chain chain("cudatile2d tile-width=16 ! cudafft" + kQueueAndTee, pictures[0].caps());
  const auto push = [&](int begin, int end) {
    for (int at = begin; at < end; ++at) chain.push(pictures[at].buffer(at * GST_SECOND));
  };
  const Backlog backlog(chain);
  push(0, 3);
  backlog.await();
  const Branch branch(new_output(chain.element("t").get()),
                      (draws ? "cudapeak ! peakoverlay" : "cudaifft ! cudaoverlapadd") + kLateSink);
  backlog.release();
  gst_pad_peer_query(chain.harness()->srcpad, gst::Query(gst_query_new_drain()).get());
  push(3, 6);
  chain.finish();
  ASSERT_EQ(chain.error(), "");
  for (int at = 3; at < 6; ++at) {
    const Buffer buffer = branch.pull();
    ASSERT_NE(buffer, nullptr);
    EXPECT_EQ(buffer->pts, at * GST_SECOND);
    EXPECT_TRUE(draws || to_bytes(buffer.get()) == to_bytes(pictures[at].buffer().get()));
  }
}

TEST_P(LateLinks, ABranchThatWasAwayGoesOnWithTheRightSamples) {
  Chain chain("cudaframer tail=pad frame-size=64 ! cudafft ! tee name=t ! identity", caps_of(kMono));
  Branch branch(new_output(chain.element("t").get()), "cudaifft ! cudaoverlapadd" + kLateSink);
  const std::vector<double> signal = noise(random_, 1, 5000)[0];
  for (int part = 0; part < 5; ++part) {
    if (part > 0) part % 2 == 1 ? branch.unlink() : branch.link();
    const auto begin = signal.begin() + part * 1000L;
    chain.push_all(samples({begin, begin + 1000}), 4 * between(random_, 10, 400));
  }
  chain.finish();
  ASSERT_EQ(chain.error(), "");
  std::size_t count = 0;
  while (const Buffer buffer = branch.pull()) {
    auto at = static_cast<std::size_t>(buffer->pts / GST_MSECOND);
    for (const float value : to_floats(to_bytes(buffer.get()))) {
      ASSERT_NEAR(value, signal.at(at), 1e-5) << at;
      ++at, ++count;
    }
  }
  EXPECT_GE(count, 3000 - 4 * 64);
}

// A link can break and mend between a buffer and the event that has its source.
TEST_P(LateLinks, FramesOfANewFramingDoNotMeetTheSourceOfTheLast) {
  Chain chain("cudaframer name=head frame-size=64 tail=pad ! cudafft ! identity name=link ! cudaifft ! cudaoverlapadd",
              caps_of(kMono));
  const gst::Object<GstPad> pad(gst_element_get_static_pad(chain.element("link").get(), "src"));
  const auto lose = [](GstPad*, GstPadProbeInfo* info, void*) {
    return GST_IS_EVENT(info->data) && GST_EVENT_IS_STICKY(info->data) ? GST_PAD_PROBE_OK : GST_PAD_PROBE_DROP;
  };
  const std::vector<double> signal = noise(random_, 1, 3000)[0];
  const auto push = [&](int begin, int end, GstPadProbeType lost) {
    const gulong probe = gst_pad_add_probe(pad.get(), lost, lose, nullptr, nullptr);
    chain.push_all(samples({signal.begin() + begin, signal.begin() + end}), 4 * (end - begin));
    gst_pad_remove_probe(pad.get(), probe);
  };
  push(0, 1000, GST_PAD_PROBE_TYPE_BUFFER);
  chain.set("head", "frame-size", "128");
  push(1000, 1100, GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM);
  push(1100, 1300, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM);
  chain.push_all(samples({signal.begin() + 1300, signal.end()}), 400);
  const Floats output = chain.finish_floats();
  ASSERT_EQ(chain.error(), "");
  ASSERT_GE(output.size(), 1500);
  for (std::size_t back = 1; back <= 1500; ++back) ASSERT_NEAR(output.end()[-back], signal.end()[-back], 1e-5) << back;
}

}  // namespace
}  // namespace spectral::test
