// What a stream meets in months: time, breaks and change.
#include "elements/audio.h"

namespace spectral::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

SPECTRAL_ELEMENT_SUITE(Live, 1);

const std::string kBlocks = "cudaframer name=framer frame-size=4 overlap=0 center=false tail=pad window=rectangular";

TEST_P(Live, LatencyHasTheWindowAndFollowsIt) {
  Chain chain("cudaframer name=framer frame-size=100 ! cudafft ! cudapeak", caps_of(kMono));
  gst_harness_set_upstream_latency(chain.harness(), 7 * GST_MSECOND);
  EXPECT_EQ(gst_harness_query_latency(chain.harness()), 107 * GST_MSECOND);
  const int before = chain.count(GST_MESSAGE_LATENCY);
  chain.set("framer", "frame-size", "200");
  chain.push_all(ramp(0, 1));
  EXPECT_EQ(chain.count(GST_MESSAGE_LATENCY), before + 1);
  EXPECT_EQ(gst_harness_query_latency(chain.harness()), 207 * GST_MSECOND);
}

TEST_P(Live, AnAverageAddsTheWaitForItsLastFrame) {
  const auto latency = [](const std::string& head, const std::string& caps, const std::string& average) {
    return gst_harness_query_latency(Chain(head + " ! cudafft ! cudaaverage " + average, caps).harness());
  };
  const std::string framer = "cudaframer frame-size=100 hop-size=30";
  EXPECT_EQ(latency(framer, caps_of(kMono), "frames=5"), (100 + 4 * 30) * GST_MSECOND);
  EXPECT_EQ(latency(framer, caps_of(kMono), "interval=500000000"), 600 * GST_MSECOND);
  EXPECT_EQ(latency("cudatile2d", "video/x-raw, format=GRAY8, width=32, height=32, framerate=25/1", "frames=3"),
            80 * GST_MSECOND);
}

TEST_P(Live, AFrameOfALiveSourceIsNeverLaterThanItsLatency) {
  Chain chain("cudaframer frame-size=100 hop-size=30 ! cudafft ! cudapeak", caps_of(kMono));
  gst_harness_add_src_parse(
      chain.harness(),
      ("audiotestsrc is-live=true samplesperbuffer=10 ! capsfilter caps=\"" + caps_of(kMono) + "\"").c_str(), TRUE);
  const GstClockTime latency = gst_harness_query_latency(chain.harness());
  int frames = 0;
  for (int buffer = 0; buffer < 50; ++buffer) {
    ASSERT_EQ(gst_harness_push_from_src(chain.harness()), GST_FLOW_OK);
    const gst::Object<GstTestClock> clock(gst_harness_get_testclock(chain.harness()->src_harness));
    for (const Buffer& peak : chain.take()) {
      EXPECT_EQ(peak->pts, GstClockTime{30} * frames++ * GST_MSECOND);
      EXPECT_LE(gst_clock_get_time(GST_CLOCK(clock.get())), peak->pts + latency);
    }
  }
  EXPECT_EQ(frames, 16);
}

TEST_P(Live, JitterMovesNoFrameAndAJumpIsABreak) {
  Chain chain(kBlocks, caps_of(kMono));
  for (guint64 piece = 0; piece < 100; ++piece)
    chain.push(to_buffer(ramp(0, 4), GST_SECOND + (4 * piece + (piece == 0 ? 0 : random_() % 30)) * GST_MSECOND));
  for (guint64 frame = 0; const Buffer& buffer : chain.take())
    EXPECT_EQ(buffer->pts, GST_SECOND + (2 + 4 * frame++) * GST_MSECOND);
  chain.push(to_buffer(ramp(0, 4), 2 * GST_SECOND));
  const std::vector<Buffer> after = chain.take();
  EXPECT_EQ(after.at(0)->pts, 2002 * GST_MSECOND);
  EXPECT_TRUE(GST_BUFFER_IS_DISCONT(after[0].get()));
}

TEST_P(Live, TimesAreExactAfter2To32Samples) {
  Chain chain("cudaframer frame-size=2 hop-size=16777216 center=false window=rectangular",
              caps_of({SampleFormat::s8, 1, 44100}));
  const Buffer block = to_buffer(Bytes(1 << 24, 64));
  for (int count = 0; count < 258; ++count) chain.push(Buffer(gst_buffer_ref(block.get())));
  const std::vector<Buffer> out = chain.finish();
  EXPECT_EQ(out.at(257)->pts, (((guint64{257} << 24) + 1) * GST_SECOND + 22050) / 44100);
  EXPECT_THAT(to_floats(to_bytes(out[257].get())), ElementsAre(0.5, 0.5));
}

TEST_P(Live, GapsAreSilenceInTheirPlace) {
  Chain chain(kBlocks, caps_of(kMono));
  chain.push(to_buffer(ramp(1, 2), 0));
  chain.send(gst_event_new_gap(2 * GST_MSECOND, 3 * GST_MSECOND));
  chain.push(to_buffer(ramp(9, 1), 5 * GST_MSECOND, GST_BUFFER_FLAG_GAP));
  chain.push(to_buffer(ramp(3, 2), 6 * GST_MSECOND));
  EXPECT_THAT(chain.finish_floats(), ElementsAre(1, 2, 0, 0, 0, 0, 3, 4));
}

TEST_P(Live, ASeekGivesTheFramesOfAFreshStart) {
  const auto peaks_after = [](bool seeks) {
    Chain chain("cudaframer frame-size=64 ! cudafft ! cudaaverage frames=3 mode=exponential ! cudapeak ! peakenc",
                caps_of(kMono));
    if (seeks) chain.push(to_buffer(samples(tone(0.1, 333)), 0));
    chain.seek(5 * GST_SECOND);
    chain.take();
    chain.push(to_buffer(samples(tone(0.2, 300)), 5 * GST_SECOND));
    return chain.finish_text();
  };
  EXPECT_THAT(peaks_after(false), HasSubstr("\n0,5.000000000,0,0,"));
  EXPECT_EQ(peaks_after(true), peaks_after(false));
}

TEST_P(Live, AFlushMayBeTheLastThingBeforeTheEnd) {
  Chain chain("cudaframer ! cudafft ! cudapeak ! peakenc", caps_of(kMono));
  chain.push_all(ramp(0, 5000));
  chain.send(gst_event_new_flush_start());
  chain.send(gst_event_new_flush_stop(TRUE));
  chain.take();
  EXPECT_EQ(chain.finish_text(), "frame,time,channel,rank,frequency,level,phase\n");
}

TEST_P(Live, ReversePlaybackIsRefused) {
  Chain chain(kBlocks, caps_of(kMono));
  GstSegment backwards{};
  gst_segment_init(&backwards, GST_FORMAT_TIME);
  backwards.rate = -1;
  chain.send(gst_event_new_segment(&backwards));
  EXPECT_THAT(chain.error(), HasSubstr("cannot play backwards"));
}

TEST_P(Live, PicturesPlayBackwards) {
  Chain chain("cudatile2d tile-width=4 ! cudafft ! cudaifft ! cudaoverlapadd",
              "video/x-raw, format=GRAY8, width=4, height=4, framerate=1/1");
  GstSegment backwards{};
  gst_segment_init(&backwards, GST_FORMAT_TIME);
  backwards.rate = -1;
  backwards.stop = 3 * GST_SECOND;
  chain.send(gst_event_new_segment(&backwards));
  for (const std::uint8_t second : {2, 1, 0}) {
    chain.push(to_buffer(Bytes(16, second), second * GST_SECOND, GST_BUFFER_FLAG_DISCONT));
    const std::vector<Buffer> out = chain.take();
    EXPECT_EQ(out.at(0)->pts, second * GST_SECOND);
    EXPECT_EQ(to_bytes(out[0].get()), Bytes(16, second));
  }
}

TEST_P(Live, BranchesComeAndGoOnATee) {
  Chain chain(kBlocks + " ! tee name=tee ! cudafft max-frequency=0", caps_of(kMono));
  const gst::Object<GstElement> tee = chain.element("tee");
  for (int round = 0; round < 4; ++round) {
    GstElement* const branch = gst_parse_bin_from_description(
        round % 2 == 0 ? "fakesink async=false" : "cudafft ! cudapeak ! fakesink async=false", TRUE, nullptr);
    gst_bin_add(GST_BIN(chain.harness()->element), branch);
    gst_element_sync_state_with_parent(branch);
    const gst::Object<GstPad> pad(gst_element_request_pad_simple(tee.get(), "src_%u"));
    gst_pad_link(pad.get(), gst::Object<GstPad>(gst_element_get_static_pad(branch, "sink")).get());
    chain.push_all(ramp(round, 4));
    gst_element_release_request_pad(tee.get(), pad.get());
    gst_element_set_state(branch, GST_STATE_NULL);
    gst_bin_remove(GST_BIN(chain.harness()->element), branch);
    chain.push_all(ramp(0, 4));
  }
  EXPECT_THAT(chain.finish_floats(), ElementsAre(6, 0, 6, 0, 10, 0, 6, 0, 14, 0, 6, 0, 18, 0, 6, 0));
}

TEST_P(Live, ABranchThatGivesItsResultAtTheEndStallsNoOther) {
  for (const char* late :
       {"cudaaverage", "cudaaverage ! npyenc", "cudaaverage ! cudapeak ! peakenc", "cudaspectrogram view=whole"}) {
    Pipeline pipeline(text("audiotestsrc num-buffers=50 ! cudaframer ! cudafft ! tee name=tee ! queue ! ", late,
                           " ! fakesink tee. ! queue max-size-buffers=1 ! fakesink"));
    // Twice from the start, and each time again after a seek.
    for (int round = 0; round < 4; ++round) {
      if (round % 2 == 0) {
        pipeline.set_state(GST_STATE_READY);
        pipeline.set_state(GST_STATE_PAUSED);
      } else {
        ASSERT_TRUE(gst_element_seek_simple(pipeline.get(), GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, GST_SECOND));
      }
      ASSERT_EQ(gst_element_get_state(pipeline.get(), nullptr, nullptr, 60 * GST_SECOND), GST_STATE_CHANGE_SUCCESS)
          << late;
    }
    pipeline.play();
    EXPECT_EQ(pipeline.error(), "") << late;
  }
}

TEST_P(Live, APipelineRestartsAndItsResultsOutliveIt) {
  std::vector<std::vector<Buffer>> runs;
  {
    const Pipeline pipeline(
        "audiotestsrc num-buffers=9 ! cudaframer ! cudafft ! cudaaverage frames=2 ! cudamel ! appsink name=sink "
        "sync=false");
    for (const GstState rest : {GST_STATE_NULL, GST_STATE_NULL, GST_STATE_READY}) {
      runs.push_back(pipeline.collect());
      pipeline.set_state(rest);
    }
  }
  for (const std::vector<Buffer>& run : runs) {
    ASSERT_EQ(run.size(), 10);
    EXPECT_EQ(run[9]->pts, runs[0][9]->pts);
    EXPECT_EQ(to_bytes(run[9].get()), to_bytes(runs[0][9].get()));
  }
}

}  // namespace
}  // namespace spectral::test
