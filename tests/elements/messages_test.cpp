// The bound on messages that wait on the bus.
#include "elements/audio.h"

namespace spectral::test {
namespace {

using ::testing::HasSubstr;

SPECTRAL_ELEMENT_SUITE(Unread, 1);

// Each picture gives a message of 65527 peaks in 10 columns, whose values take 15 MiB. So 17 fit in 256 MiB.
const std::string kManyPeaks =
    "cudatile2d tile-width=4 step-x=1 step-y=1 ! cudafft ! cudapeak threshold=-1000 ignore-dc=false interval=0";
const std::string kManyPeaksCaps = "video/x-raw, format=GRAY8, width=256, height=262, framerate=1/1";
constexpr int kMessagesThatFit = 17;

void push_white(const Chain& chain, int pictures) {
  for (; pictures > 0; --pictures) chain.push(to_buffer(Bytes(256 * 262, 255)));
}

TEST_P(Unread, PeaksAreLeftOutUntilTheBusIsRead) {
  Chain chain(kManyPeaks, kManyPeaksCaps);
  push_white(chain, kMessagesThatFit + 3);
  ASSERT_EQ(chain.messages("spectral-peaks").size(), kMessagesThatFit);
  // They have been read now, though the test still holds them.
  push_white(chain, 1);
  EXPECT_EQ(column(chain.messages("spectral-peaks").back(), "frame").at(0), kMessagesThatFit + 3);
  EXPECT_EQ(chain.count(GST_MESSAGE_WARNING), 1);
  EXPECT_THAT(chain.warning(), HasSubstr("256 MiB of them wait on the bus"));
  EXPECT_EQ(chain.finish().size(), kMessagesThatFit + 4);
}

TEST_P(Unread, AReaderThatIsBehindMissesNothing) {
  const Pipeline pipeline(text("videotestsrc pattern=white num-buffers=", kMessagesThatFit + 3, " ! ", kManyPeaksCaps,
                               " ! ", kManyPeaks, " ! appsink name=sink sync=false"));
  const gst::Object<GstBus> bus(gst_element_get_bus(pipeline.get()));
  pipeline.set_state(GST_STATE_PLAYING);
  int received = 0;
  const auto read = [&] {
    const Message message(gst_bus_pop(bus.get()));
    if (message && gst_message_has_name(message.get(), "spectral-peaks") != FALSE) ++received;
    return message && message->type == GST_MESSAGE_EOS;
  };
  // One message is read, and then no other until the bus is full.
  for (int picture = 0; picture < kMessagesThatFit + 3; ++picture) {
    if (picture == 1) wait_until([&] { return read() || received == 1; });
    if (picture > kMessagesThatFit) {
      g_usleep(100 * G_TIME_SPAN_MILLISECOND);
      wait_until([&, before = received] { return read() || received > before; });
    }
    GstSample* sample = nullptr;
    g_signal_emit_by_name(pipeline.element("sink").get(), "try-pull-sample", 60 * GST_SECOND, &sample);
    ASSERT_NE(sample, nullptr);
    gst_sample_unref(sample);
  }
  wait_until([&] { return read() || received == kMessagesThatFit + 3; });
  EXPECT_EQ(received, kMessagesThatFit + 3);
}

TEST_P(Unread, AMessageOverTheLimitIsNeverMade) {
  Chain chain(kManyPeaks, "video/x-raw, format=GRAY8, width=1100, height=1100, framerate=1/1");
  chain.push(to_buffer(Bytes(1100 * 1100, 255)));
  EXPECT_EQ(chain.finish().size(), 1);
  EXPECT_EQ(chain.messages("spectral-peaks").size(), 0);
  EXPECT_THAT(chain.warning(), HasSubstr("one would take 275 MiB"));
}

TEST_P(Unread, SpectraAreBoundedAlike) {
  // 24 MiB each.
  Chain chain("cudaspectrum bands=1025 multi-channel=true interval=1000000", caps_of({.channels = 1024, .rate = 1000}));
  chain.push_all(Bytes(4 * 1024 * 12));
  EXPECT_EQ(chain.messages("spectrum").size(), 10);
  EXPECT_EQ(chain.count(GST_MESSAGE_WARNING), 1);
}

}  // namespace
}  // namespace spectral::test
