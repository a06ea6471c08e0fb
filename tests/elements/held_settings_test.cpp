// Settings that cannot work, while playing: a warning, and the last good ones hold.
#include <gst/controller/gstdirectcontrolbinding.h>
#include <gst/controller/gstinterpolationcontrolsource.h>

#include "elements/audio.h"

namespace spectral::test {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::FloatNear;
using ::testing::HasSubstr;

SPECTRAL_ELEMENT_SUITE(Held, 1);

const std::string kGray = "video/x-raw, format=GRAY8, width=32, height=32, framerate=25/1";

// The frequency of each peak that `chain` gives for one more frame of tones at 100 and at 300 Hz, the first louder.
float next_peak(const Chain& chain) {
  chain.push_all(samples(sum(tone(0.1, 100), tone(0.3, 100, 0.1))));
  return to_floats(to_bytes(chain.take().at(0).get())).at(0);
}

const std::string kWhole = "cudaframer name=framer frame-size=100 overlap=0 center=false ! cudafft name=fft ! ";

TEST_P(Held, ABandMovesOneEdgeAtATime) {
  for (const char* name : {"fft", "filter", "peak"}) {
    Chain chain(kWhole + "cudafftfilter name=filter ! cudapeak name=peak interpolation=none", caps_of(kMono));
    chain.set(name, "min-frequency", "50");
    chain.set(name, "max-frequency", "150");
    EXPECT_EQ(next_peak(chain), 100);
    chain.set(name, "min-frequency", "250");
    EXPECT_EQ(next_peak(chain), 100);
    EXPECT_EQ(next_peak(chain), 100);
    EXPECT_THAT(chain.warning(), HasSubstr("keeps its last good settings: min-frequency=250"));
    chain.set(name, "max-frequency", "350");
    EXPECT_EQ(next_peak(chain), 300);
    EXPECT_EQ(chain.count(GST_MESSAGE_WARNING), 1);
    EXPECT_EQ(chain.error(), "");
  }
}

struct Change {
  const char* element;
  const char* property;
  const char* value;
};

// The same bytes leave as if nobody had made the change.
void expect_held(const std::string& elements, const std::string& caps, const Bytes& piece, const Change& change) {
  SCOPED_TRACE(text(elements, ": ", change.property, "=", change.value));
  const auto output = [&](bool changes) {
    Chain chain(elements, caps);
    for (int round = 0; round < 4; ++round) {
      chain.push_all(piece);
      if (changes && round == 1) chain.set(change.element, change.property, change.value);
    }
    const Bytes bytes = chain.finish_bytes();
    const std::string warnings = chain.warning();
    EXPECT_EQ(warnings.find("keeps its last good settings") != std::string::npos, changes) << warnings;
    EXPECT_EQ(warnings.find("keeps its last"), warnings.rfind("keeps its last")) << warnings;
    return bytes;
  };
  const Bytes expected = output(false);
  EXPECT_FALSE(expected.empty());
  EXPECT_TRUE(output(true) == expected);
}

TEST_P(Held, EveryElementKeepsItsLastGoodSettings) {
  const Bytes sound = samples(noise(random_, 1, 250)[0]);
  const std::pair<const char*, Change> heard[] = {
      {"identity", {"framer", "frame-size", "0"}},
      {"identity", {"framer", "channels", "left"}},
      {"identity", {"framer", "n-threads", "5000"}},
      {"identity", {"fft", "cuda-device-id", "-2"}},
      {"identity", {"fft", "min-frequency", "900"}},
      {"cudapeak name=own", {"own", "max-peaks", "257"}},
      {"cudamel name=own bands=4", {"own", "bands", "0"}},
      {"cudaaverage name=own frames=3", {"own", "interval", "1000"}},
      {"cudaaverage name=own frames=3", {"own", "alpha", "2"}},
      {"cudacorrelate name=own", {"own", "reference", "channel"}},
      {"cudafftfilter name=own", {"own", "mode", "fir"}},
      {"cudafftfilter name=own", {"own", "taps-location", "/no/such/file"}},
      {"cudaifft ! cudaoverlapadd name=own", {"own", "n-threads", "-1"}},
      {"cudaifft ! cudaoverlapadd ! cudaspectrum name=own", {"own", "bands", "1"}},
      {"cudaspectrogram name=own ! video/x-raw, width=320, height=200 ! identity", {"own", "min-db", "10"}}};
  for (const auto& [rest, change] : heard) expect_held(kWhole + rest, caps_of(kMono), sound, change);
  Bytes picture(1024);
  std::ranges::generate(picture, std::ref(random_));
  for (const Change& change :
       {Change{"tiler", "tile-width", "64"}, {"tiler", "components", "u"}, {"own", "scale", "-1"}})
    expect_held("cudatile2d name=tiler tile-width=16 ! cudafft ! cudapeak ! peakoverlay name=own", kGray, picture,
                change);
}

TEST_P(Held, AValueThatALaterElementCannotWorkWithIsHeldToo) {
  const Bytes sound = samples(noise(random_, 1, 250)[0]);
  const std::pair<const char*, Change> heard[] = {
      {"queue ! cudapeak", {"fft", "output", "phase"}},
      {"tee name=t t. ! queue ! fakesink async=false t. ! queue ! cudaifft", {"fft", "output", "db"}},
      {"cudaaverage ! cudapeak", {"fft", "output", "phase"}},
      {"npyenc", {"framer", "fft-size", "200"}},
      {"cudapeak ! peakenc name=own ! text/csv ! identity", {"own", "format", "jsonl"}}};
  for (const auto& [rest, change] : heard) expect_held(kWhole + rest, caps_of(kMono), sound, change);
  const std::string fir =
      "cudaframer name=framer frame-size=16 fft-size=32 window=rectangular overlap=0 tail=pad ! cudafft ! "
      "cudafftfilter mode=fir taps=\"<1, 2, 3>\" ! cudaifft ! cudaoverlapadd";
  for (const Change& change :
       {Change{"framer", "window", "hann"}, {"framer", "tail", "drop"}, {"framer", "frame-size", "32"}})
    expect_held(fir, caps_of(kMono), sound, change);
}

TEST_P(Held, AGpuThatIsNotThereIsAWarning) {
  Chain chain(kWhole + "cudapeak name=peak interpolation=none", caps_of(kMono));
  EXPECT_EQ(next_peak(chain), 100);
  chain.set("peak", "cuda-device-id", "99");
  chain.set("peak", "backend", "cuda");
  for (int round = 0; round < 3; ++round) {
    gst_harness_push_upstream_event(chain.harness(), gst_event_new_reconfigure());
    EXPECT_EQ(next_peak(chain), 100);
  }
  EXPECT_THAT(chain.warning(), HasSubstr("backend=cuda has no usable GPU"));
  EXPECT_EQ(chain.error(), "");
}

// Each order passes through sets that cannot work, in one element or in another.
TEST_P(Held, TheSettingsOfAFirMayComeInAnyOrderAndGoInAnyOrder) {
  using Changes = std::vector<Change>;
  Changes on{{"filter", "mode", "fir"},  {"filter", "taps", "<1.5, 1.5>"}, {"framer", "window", "rectangular"},
             {"framer", "overlap", "0"}, {"framer", "tail", "pad"},        {"framer", "fft-size", "32"}};
  Changes off{{"filter", "mode", "band"},    {"filter", "taps", "< >"},  {"framer", "window", "hann"},
              {"framer", "overlap", "0.75"}, {"framer", "tail", "drop"}, {"framer", "fft-size", "0"}};
  Chain chain("cudaframer name=framer frame-size=16 ! cudafft ! cudafftfilter name=filter ! cudaifft ! cudaoverlapadd",
              caps_of(kMono));
  const auto push_ones = [&](int count) { chain.push_all(samples(std::vector(count, 1.0)), 80); };
  push_ones(100);
  for (int round = 0; round < 40; ++round) {
    Changes& changes = round % 2 == 0 ? on : off;
    std::ranges::shuffle(changes, random_);
    for (const Change& change : changes) {
      chain.set(change.element, change.property, change.value);
      push_ones(between(random_, 0, 40));
    }
    push_ones(400);
    ASSERT_THAT(to_floats(to_bytes(chain.take().back().get())), Each(FloatNear(round % 2 == 0 ? 3 : 1, 1e-5)))
        << round << chain.error();
  }
  EXPECT_EQ(chain.error(), "");
}

TEST_P(Held, AfterAStopTheSameValueIsAnError) {
  Pipeline pipeline("audiotestsrc num-buffers=5 ! cudaframer ! cudafft ! cudapeak name=peak ! fakesink");
  pipeline.preroll();
  g_object_set(pipeline.element("peak").get(), "max-peaks", 0, nullptr);
  pipeline.play();
  EXPECT_EQ(pipeline.error(), "");
  EXPECT_THAT(pipeline.warning(), HasSubstr("max-peaks=0"));
  pipeline.set_state(GST_STATE_READY);
  pipeline.play();
  EXPECT_THAT(pipeline.error(), HasSubstr("max-peaks=0"));
}

using NewBinding = GstControlBinding* (*)(GstObject*, const gchar*, GstControlSource*);

// `property` of the element `peak` rises from `from` by `slope` a second.
void bind_ramp(const Chain& chain, const char* property, NewBinding new_binding, double from, double slope) {
  const gst::Object<GstControlSource> ramp(gst_interpolation_control_source_new());
  g_object_set(ramp.get(), "mode", GST_INTERPOLATION_MODE_LINEAR, nullptr);
  gst_timed_value_control_source_set(GST_TIMED_VALUE_CONTROL_SOURCE(ramp.get()), 0, from);
  gst_timed_value_control_source_set(GST_TIMED_VALUE_CONTROL_SOURCE(ramp.get()), GST_SECOND, from + slope);
  GstObject* const peak = GST_OBJECT(chain.element("peak").get());
  gst_object_add_control_binding(peak, new_binding(peak, property, ramp.get()));
}

TEST_P(Held, ABindingThatScalesToTheRangeGetsAWarningThatNamesTheRightOne) {
  for (const char* property : {"min-frequency", "max-frequency", "threshold"}) {
    Chain chain(kWhole + "cudapeak name=peak interpolation=none", caps_of(kMono));
    bind_ramp(chain, property, gst_direct_control_binding_new, 0.2, 0.5);
    for (int round = 0; round < 3; ++round) EXPECT_EQ(next_peak(chain), 100);
    EXPECT_THAT(chain.warning(), HasSubstr("gst_direct_control_binding_new_absolute"));
    EXPECT_EQ(chain.count(GST_MESSAGE_WARNING), 1);
  }
}

TEST_P(Held, AControlSourceThatLeavesTheBandWarnsOnce) {
  Chain chain(kWhole + "cudapeak name=peak interpolation=none max-frequency=320", caps_of(kMono));
  bind_ramp(chain, "min-frequency", gst_direct_control_binding_new_absolute, 0, 1000);
  std::vector<float> peaks(7);
  std::ranges::generate(peaks, [&] { return next_peak(chain); });
  EXPECT_THAT(peaks, ElementsAre(100, 300, 300, 300, 300, 300, 300));
  EXPECT_EQ(chain.count(GST_MESSAGE_WARNING), 1);
}

}  // namespace
}  // namespace spectral::test
