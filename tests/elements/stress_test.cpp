// Races.
#include "elements/audio.h"

namespace spectral::test {
namespace {

SPECTRAL_ELEMENT_SUITE(Stress, 1);

// Whatever the other thread did, the chain then works as a new one does.
void race(const std::function<GstHarnessThread*(Chain&)>& start) {
  for (const std::string rest : {"cudaaverage frames=2 ! cudapeak ! peakenc",
                                 "cudafftfilter ! cudaifft ! cudaoverlapadd", "cudacorrelate ! cudapeak"}) {
    const std::string elements = "cudaframer name=framer frame-size=64 n-threads=2 ! cudafft ! " + rest;
    Chain chain(elements, caps_of(kMono), false);
    GstSegment segment{};
    gst_segment_init(&segment, GST_FORMAT_TIME);
    gst_harness_set_drop_buffers(chain.harness(), TRUE);
    GstHarnessThread* const other = start(chain);
    GstHarnessThread* const pusher = gst_harness_stress_push_buffer_start_full(
        chain.harness(), gst::Caps(gst_caps_from_string(caps_of(kMono).c_str())).get(), &segment,
        to_buffer(samples(tone(0.1, 50))).get(), 20);
    g_usleep(200'000);
    gst_harness_stress_thread_stop(other);
    gst_harness_stress_thread_stop(pusher);
    gst_element_set_state(chain.harness()->element, GST_STATE_NULL);
    chain.set("framer", "frame-size", "64");
    gst_bus_set_flushing(chain.get(), FALSE);
    gst_harness_play(chain.harness());
    gst_harness_set_drop_buffers(chain.harness(), FALSE);
    Chain fresh(elements, caps_of(kMono));
    for (const Chain* each : {&chain, &fresh}) {
      each->send(gst_event_new_stream_start("again"));
      each->set_caps(caps_of(kMono));
      each->seek(0);
      each->push_all(samples(tone(0.2, 500)));
    }
    EXPECT_TRUE(chain.finish_bytes() == fresh.finish_bytes()) << rest;
  }
}

TEST_P(Stress, PropertiesChangeFromAnotherThread) {
  race([](Chain& chain) {
    const auto change = [](void*, void* own) {
      static_cast<Chain*>(own)->set("framer", "frame-size", g_random_boolean() ? "32" : "64");
    };
    return gst_harness_stress_custom_start(chain.harness(), nullptr, change, &chain, 500);
  });
}

TEST_P(Stress, FlushesComeFromAnotherThread) {
  race([](Chain& chain) {
    // As in a seek, the source stands still from before the flush ends until the segment is out.
    const auto seek = [](void*, void* own) {
      GstPad* const pad = GST_PAD_PEER(static_cast<Chain*>(own)->harness()->srcpad);
      GstSegment segment{};
      gst_segment_init(&segment, GST_FORMAT_TIME);
      gst_pad_send_event(pad, gst_event_new_flush_start());
      GST_PAD_STREAM_LOCK(pad);
      gst_pad_send_event(pad, gst_event_new_flush_stop(TRUE));
      gst_pad_send_event(pad, gst_event_new_segment(&segment));
      GST_PAD_STREAM_UNLOCK(pad);
    };
    return gst_harness_stress_custom_start(chain.harness(), nullptr, seek, &chain, 500);
  });
}

TEST_P(Stress, StatesChangeFromAnotherThread) {
  // The harness may push a buffer across a whole restart. It then comes before any caps, for which GStreamer rightly
  // warns and the element posts an error.
  const GLogLevelFlags usual = g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL);
  race([](Chain& chain) {
    gst_bus_set_flushing(chain.get(), TRUE);
    return gst_harness_stress_statechange_start_full(chain.harness(), 2000);
  });
  g_log_set_always_fatal(usual);
}

TEST_P(Stress, AnEventInTheMiddleOfAStopIsNoError) {
  Chain chain("cudaframer name=framer", caps_of(kMono));
  gst_pad_set_active(gst::Object<GstPad>(gst_element_get_static_pad(chain.element("framer").get(), "src")).get(),
                     FALSE);
  chain.send(gst_event_new_tag(gst_tag_list_new_empty()));
  EXPECT_EQ(chain.push(to_buffer(ramp(0, 5000))), GST_FLOW_FLUSHING);
}

TEST_P(Stress, StatesChangeWhileASourcePushes) {
  const std::string ends[] = {"cudapeak", "cudaifft ! cudaoverlapadd", "cudaspectrogram"};
  for (const std::string& end : ends) {
    Pipeline pipeline(
        "audiotestsrc samplesperbuffer=100 ! cudaspectrum ! cudaframer frame-size=64 n-threads=2 ! queue ! cudafft ! " +
        end + " ! fakesink");
    for (int round = 0; round < 60; ++round) {
      pipeline.set_state(one_of(random_, {GST_STATE_READY, GST_STATE_PAUSED, GST_STATE_PLAYING, GST_STATE_PLAYING}));
      g_usleep(between(random_, 0, 2000));
    }
    EXPECT_EQ(pipeline.error(), "");
  }
}

}  // namespace
}  // namespace spectral::test
