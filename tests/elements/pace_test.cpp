// Batching, threads and backend=auto.
#include <latch>
#include <thread>

#include "elements/audio.h"

namespace spectral::test {
namespace {

using ::testing::AnyOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

SPECTRAL_ELEMENT_SUITE(Pace, 1);

// On the CPU, only a chain that may use threads is batched.
const std::string kBatched = "cudaframer n-threads=2 frame-size=256 ! cudafft";

TEST_P(Pace, BatchesAndThreadsGiveTheSameBytes) {
  const Bytes input = samples(noise(random_, 1, 400000)[0]);
  Chain live("cudaframer frame-size=256 ! cudafft", caps_of(kMono));
  live.push_all(input);
  const Bytes expected = live.finish_bytes();
  for (const std::size_t each : {100, 4096, 200000}) {
    Chain file(kBatched, caps_of(kMono), false);
    file.push_all(input, each);
    EXPECT_TRUE(file.finish_bytes() == expected) << each;
  }
}

// On a GPU, each picture is uploaded while the one before is computed.
TEST_P(Pace, PicturesOfAFileKeepTheirOrderAndTheirBreaks) {
  std::vector<Bytes> pictures(40, Bytes(std::size_t{1024} * 768));
  for (Bytes& picture : pictures) std::ranges::generate(picture, std::ref(random_));
  const auto results = [&](bool is_live) {
    Chain chain("cudatile2d ! cudafft ! cudapeak", "video/x-raw, format=GRAY8, width=1024, height=768, framerate=25/1",
                is_live);
    for (GstClockTime time = 0; const Bytes& picture : pictures) {
      chain.push(to_buffer(picture, time, time == GST_SECOND ? GST_BUFFER_FLAG_DISCONT : 0));
      time += GST_SECOND / 25;
    }
    std::vector<std::tuple<GstClockTime, bool, Bytes>> all;
    for (const Buffer& buffer : chain.finish())
      all.emplace_back(buffer->pts, GST_BUFFER_IS_DISCONT(buffer.get()), to_bytes(buffer.get()));
    return all;
  };
  const auto expected = results(true);
  ASSERT_EQ(expected.size(), pictures.size());
  EXPECT_TRUE(results(false) == expected);
}

TEST_P(Pace, BuffersThatWaitLeaveAsOne) {
  Chain chain(kBatched + " name=last", caps_of(kMono), false);
  chain.push_all(ramp(0, 256));
  chain.take();
  // Without a worker the probe is in this thread, and must not wait for it.
  std::latch gate(1);
  chain.probe("last", [&, pusher = std::this_thread::get_id()](GstBuffer*) {
    if (std::this_thread::get_id() != pusher) gate.wait();
  });
  chain.push_all(ramp(0, 6400), 256);
  gate.count_down();
  const std::vector<Buffer> out = chain.finish();
  // The one at the gate, all that waited behind it, and the end.
  EXPECT_THAT(out.size(), AnyOf(2, 3));
  EXPECT_EQ(out.back()->offset_end, 1 + (256 + 6400) / 64);
}

TEST_P(Pace, AnApplicationMayPushOneBufferAndWait) {
  Chain chain(kBatched, caps_of(kMono), false);
  chain.push_all(ramp(0, 64));
  for (int frame = 0; frame < 50; ++frame) {
    chain.push_all(ramp(0, 64));
    EXPECT_EQ(Buffer(gst_harness_pull(chain.harness()))->offset, frame);
  }
}

TEST_P(Pace, PrerollsBehindATee) {
  Pipeline pipeline(
      "audiotestsrc samplesperbuffer=50 num-buffers=100 ! tee name=t t. ! queue max-size-buffers=3 ! fakesink t. ! "
      "queue ! " +
      kBatched + " ! fakesink");
  pipeline.play();
  EXPECT_EQ(pipeline.count(GST_MESSAGE_EOS), 1);
}

TEST_P(Pace, AnErrorBehindTheWorkerEndsTheStream) {
  Pipeline pipeline("audiotestsrc ! " + kBatched + " ! identity error-after=5 ! fakesink");
  pipeline.play();
  EXPECT_THAT(pipeline.error(), HasSubstr("Failed after iterations"));
}

// Answers each SEGMENT_DONE with a seek that does not flush, as a player loops.
void loop(Pipeline& pipeline, int rounds) {
  for (int round = 0; round <= rounds; ++round) {
    const int flags = GST_SEEK_FLAG_SEGMENT | (round == 0 ? GST_SEEK_FLAG_FLUSH : 0);
    ASSERT_TRUE(gst_element_seek(pipeline.get(), 1, GST_FORMAT_TIME, static_cast<GstSeekFlags>(flags),
                                 GST_SEEK_TYPE_SET, 0, GST_SEEK_TYPE_SET, GST_SECOND / 4));
    if (round == 0) pipeline.set_state(GST_STATE_PLAYING);
    const Message done(gst_bus_timed_pop_filtered(pipeline.Bus::get(), 60 * GST_SECOND, GST_MESSAGE_SEGMENT_DONE));
    ASSERT_NE(done, nullptr);
  }
}

TEST_P(Pace, LoopsBySegmentSeeksAndLosesNoFrame) {
  const Watchdog watchdog;
  // A round has 11025 samples, and so 22 frames.
  for (const int rounds : {200, 3, 3, 3, 3, 3, 3, 3, 3, 3}) {
    Pipeline pipeline(
        "audiotestsrc samplesperbuffer=256 ! cudaframer n-threads=2 ! cudafft ! cudapeak ! appsink name=sink "
        "sync=false");
    pipeline.preroll();
    loop(pipeline, rounds);
    gst_element_seek(pipeline.get(), 1, GST_FORMAT_TIME, GST_SEEK_FLAG_NONE, GST_SEEK_TYPE_SET, 0, GST_SEEK_TYPE_SET,
                     GST_SECOND / 4);
    std::size_t bytes = 0;
    for (const Buffer& buffer : pipeline.collect()) bytes += gst_buffer_get_size(buffer.get());
    EXPECT_EQ(bytes / 16, 22 * (rounds + 2));
  }
}

// The sink of a paused pipeline holds the first result, which leaves only when the segment is done, or from the worker.
TEST_P(Pace, TheSeekAfterASegmentReturnsWhileTheSinkWaitsToPlay) {
  const Watchdog watchdog;
  for (const char* framer : {"cudaframer n-threads=2", "cudaframer frame-size=32768"}) {
    Pipeline pipeline(text("audiotestsrc samplesperbuffer=256 ! ", framer, " ! cudafft ! cudapeak ! fakesink"));
    pipeline.preroll();
    const auto seek = [&](int flags) {
      return gst_element_seek(pipeline.get(), 1, GST_FORMAT_TIME, GstSeekFlags(flags | GST_SEEK_FLAG_SEGMENT),
                              GST_SEEK_TYPE_SET, 0, GST_SEEK_TYPE_SET, GST_SECOND / 4);
    };
    ASSERT_TRUE(seek(GST_SEEK_FLAG_FLUSH));
    wait_until([&] { return pipeline.count(GST_MESSAGE_SEGMENT_DONE) == 1; });
    pipeline.preroll();
    ASSERT_TRUE(seek(GST_SEEK_FLAG_NONE));
    pipeline.set_state(GST_STATE_PLAYING);
    wait_until([&] { return pipeline.count(GST_MESSAGE_SEGMENT_DONE) == 2; });
  }
}

TEST(Auto, KeepsLightWorkOnTheCpu) {
  g_unsetenv("GST_SPECTRAL_BACKEND");
  // A try for this GPU would end in a warning. The sink holds the last buffers back for long enough to hear of that.
  Pipeline pipeline(
      "audiotestsrc num-buffers=430 ! cudaframer cuda-device-id=99 ! cudafft ! cudapeak ! fakesink sync=true "
      "ts-offset=-8000000000");
  pipeline.play();
  EXPECT_THAT(pipeline.plans(), ElementsAre("cpu simd cudaframer!cudafft!cudapeak"));
  EXPECT_EQ(pipeline.warning(), "");
}

// With no such GPU, it says so and goes on.
TEST(Auto, MovesHeavyWorkWithNoFrameLostOrRepeated) {
  g_unsetenv("GST_SPECTRAL_BACKEND");
  for (const int device : {0, 99}) {
    Chain chain(text("cudaframer frame-size=16 hop-size=1 fft-size=2048 center=false window=rectangular ! cudafft "
                     "max-frequency=0 cuda-device-id=",
                     device),
                caps_of(kMono), false);
    // No two buffers within the period are alike, so one in another's place shows.
    constexpr int kPeriod = 997;
    int length = 0;
    const auto push_next = [&] {
      std::vector<double> values(1000);
      for (double& value : values) value = length++ % kPeriod;
      chain.push_all(samples(values));
    };
    wait_until([&] {
      push_next();
      return chain.plans().size() > 1;
    });
    push_next();
    const Floats sums = chain.finish_floats();
    ASSERT_EQ(sums.size(), 2 * (length - 15));
    for (std::size_t frame = 0; frame < sums.size() / 2; ++frame) {
      double expected = 0;
      for (std::size_t at = frame; at < frame + 16; ++at) expected += static_cast<double>(at % kPeriod);
      ASSERT_NEAR(sums[2 * frame], expected, 0.1) << frame;
    }
    const bool moves = device == 0 && any_gpu();
    EXPECT_EQ(chain.plans().at(1), text(moves ? "cuda fused" : "cpu simd", " cudaframer!cudafft"));
    EXPECT_EQ(chain.warning().starts_with("backend=auto goes on with the CPU"), !moves);
  }
}

}  // namespace
}  // namespace spectral::test
