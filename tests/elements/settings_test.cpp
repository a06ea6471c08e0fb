// Defaults, and what is refused.
#include "elements/audio.h"

namespace spectral::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

SPECTRAL_ELEMENT_SUITE(Refusal, 1);

std::string defaults_of(const char* factory) {
  const gst::Object<GObject> element(G_OBJECT(gst_object_ref_sink(gst_element_factory_make(factory, nullptr))));
  guint count = 0;
  g_autofree GParamSpec** specs = g_object_class_list_properties(G_OBJECT_GET_CLASS(element.get()), &count);
  std::string all;
  for (GParamSpec* spec : std::span(specs, count)) {
    if (spec->owner_type == GST_TYPE_OBJECT) continue;
    g_auto(GValue) value = G_VALUE_INIT;
    g_object_get_property(element.get(), spec->name, &value);
    g_autofree char* written = gst_value_serialize(&value);
    all += text(" ", spec->name, "=");
    all += G_VALUE_HOLDS_DOUBLE(&value) ? text(g_value_get_double(&value)) : written;
  }
  return all;
}

// Programs depend on these for good.
TEST(Defaults, AreThoseOfTheManual) {
  const std::string where = " backend=auto cuda-device-id=-1 n-threads=1";
  EXPECT_EQ(defaults_of("cudaframer"),
            where +
                " frame-size=2048 overlap=0.75 hop-size=0 fft-size=0 window=hann window-param=-1 window-align=start"
                " center=true pad-mode=zero tail=drop channels=all iq=false center-frequency=0 remove-mean=false"
                " pre-emphasis=0 symmetric=false window-location=\"\"");
  EXPECT_EQ(defaults_of("cudatile2d"),
            where +
                " tile-width=32 tile-height=0 overlap=0 step-x=0 step-y=0 fft-width=0 fft-height=0"
                " window=rectangular window-param=-1 edges=drop components=luma remove-mean=false qos=true");
  EXPECT_EQ(defaults_of("cudafft"),
            where + " output=complex scaling=none min-db=-200 min-frequency=-inf max-frequency=inf");
  EXPECT_EQ(
      defaults_of("cudapeak"),
      where +
          " max-peaks=1 threshold=-120 prominence=0 min-distance=0 min-frequency=-inf max-frequency=inf"
          " max-lag=inf interpolation=parabolic ignore-dc=true snr=-inf floor-bins=32 ratio=false post-messages=true "
          "interval=100000000");
  EXPECT_EQ(defaults_of("cudafftfilter"),
            where +
                " mode=band min-frequency=-inf max-frequency=inf invert=false sigma=0.01 taps=<  > taps-location=\"\""
                " reduction=20 depth=1 regularization=0.01 mask-location=\"\"");
  EXPECT_EQ(defaults_of("cudamel"),
            where +
                " bands=80 min-frequency=-inf max-frequency=inf mel-scale=slaney norm=slaney output=power floor=1e-10"
                " gain=1 cepstrum=0");
  EXPECT_EQ(defaults_of("cudaaverage"), where + " mode=mean alpha=0.1 frames=0 interval=0");
  EXPECT_EQ(defaults_of("cudacorrelate"), where +
                                              " reference=previous weighting=none output=correlation "
                                              "min-frequency=-inf max-frequency=inf regularization=0");
  EXPECT_EQ(defaults_of("cudadenoise"), where + " sigma=-1 depth=5");
  EXPECT_EQ(defaults_of("cudaregister"),
            where + " output=shift reference-location=\"\" min-frequency=0 max-frequency=0.3 regularization=10");
  EXPECT_EQ(defaults_of("cudapiv"), where +
                                        " passes=\"64\\,32\\,16\\,16\" overlap=0.5 reference=pair median-threshold=2 "
                                        "mask-location=\"\" pixel-size=1 dt=1");
  EXPECT_EQ(defaults_of("cudapitch"),
            where +
                " min-frequency=50 max-frequency=2000 hop-size=0 min-clarity=0.57 channels=all"
                " post-messages=true interval=100000000");
  EXPECT_EQ(defaults_of("cudaconvolve"),
            where + " location=\"\" taps=<  > block-size=256 wet=1 dry=0 outputs=0 tail=drop");
  EXPECT_EQ(defaults_of("cudaspectrogram"),
            where +
                " view=waterfall colormap=ember min-db=-100 max-db=0 frequency-scale=linear axes=true "
                "keep-aspect=false history=10000000000");
  EXPECT_EQ(defaults_of("cudaspectrum"), where +
                                             " post-messages=true message-magnitude=true message-phase=false "
                                             "interval=100000000 bands=128 threshold=-60 multi-channel=false");
  EXPECT_EQ(defaults_of("peakoverlay"), " scale=1 color=fixed key=false heat-map=none spacing=0");
  EXPECT_EQ(defaults_of("cudaifft"), where);
  EXPECT_EQ(defaults_of("cudaoverlapadd"), where + " tail=drop");
  EXPECT_EQ(defaults_of("peakenc"), " format=csv empty-rows=false");
  EXPECT_EQ(defaults_of("npyenc"), " streamable=true");
}

std::string error_of(const std::string& elements, const std::string& caps = caps_of(kMono), std::size_t bytes = 16384) {
  Chain chain(elements, caps);
  chain.push_all(Bytes(bytes));
  chain.finish();
  return chain.error();
}

std::string gray_caps(int width, int height) {
  return text("video/x-raw, format=GRAY8, framerate=1/1, width=", width, ", height=", height);
}

TEST_P(Refusal, NamesThePropertyAndItsValue) {
  for (const char* setting :
       {"frame-size=0", "frame-size=16777217", "fft-size=100", "fft-size=16777217", "overlap=1", "hop-size=-1",
        "channels=left", "iq=true", "window-param=2", "cuda-device-id=-2", "n-threads=-1"})
    EXPECT_THAT(error_of(text("cudaframer window=tukey ", setting)), HasSubstr(setting));
  for (const char* setting : {"max-peaks=257", "prominence=-1", "min-frequency=400"})
    EXPECT_THAT(error_of(text("cudaframer ! cudafft ! cudapeak max-frequency=300 ", setting)), HasSubstr(setting));
  for (const char* setting : {"tile-width=16385", "fft-height=8", "step-x=-1", "components=u"})
    EXPECT_THAT(error_of(text("cudatile2d ", setting), gray_caps(64, 64)), HasSubstr(setting));
  for (const char* setting : {"depth=2", "depth=7", "sigma=-0.5"})
    EXPECT_THAT(error_of(text("cudadenoise ", setting), gray_caps(64, 64)), HasSubstr(setting));
  for (const char* setting :
       {"passes=64,,16", "passes=4", "passes=32x", "passes=128", "dt=0", "mask-location=none.png"})
    EXPECT_THAT(error_of(text("cudapiv ", setting), gray_caps(64, 64)), HasSubstr(setting));
}

TEST_P(Refusal, SaysWhatToChange) {
  EXPECT_THAT(error_of("cudaframer channels=0,1"), HasSubstr("use 0 to 0"));
  EXPECT_THAT(error_of("cudaframer ! cudafft min-frequency=600"), HasSubstr("they lie from 0 to 500 Hz"));
  EXPECT_THAT(error_of("cudaframer ! cudafft output=phase ! cudapeak"), HasSubstr("set output to"));
  EXPECT_THAT(error_of("cudaframer", caps_of({.channels = 1025})), HasSubstr("use 1 to 1024"));
  EXPECT_THAT(error_of("cudaframer fft-size=16777216", caps_of({.channels = 64})), HasSubstr("lower fft-size"));
  EXPECT_THAT(error_of("cudatile2d", gray_caps(64, 31)), AllOf(HasSubstr("64 x 31"), HasSubstr("edges=zero")));
  EXPECT_THAT(error_of("cudatile2d step-x=1 step-y=1", gray_caps(3840, 2160)), HasSubstr("raise step-x=1"));
}

TEST_P(Refusal, OfBuffersThatDoNotFitTheirCaps) {
  EXPECT_THAT(error_of("cudatile2d", gray_caps(64, 64), 4095), HasSubstr("4095 bytes is too small"));
  Chain framer("cudaframer frame-size=16", caps_of(kMono));
  EXPECT_THAT(error_of("cudafft", framer.output_caps(), 100), HasSubstr("whole frames of 64 bytes"));
  EXPECT_THAT(error_of("cudafft", "application/x-spectral-frames, dimensions=1"), HasSubstr("no valid rate"));
}

TEST_P(Refusal, OfAGpuThatIsNotThere) {
  const std::string missing = any_gpu() ? "backend=cuda cuda-device-id=99" : "backend=cuda";
  EXPECT_THAT(error_of("cudaframer ! cudafft " + missing), HasSubstr("backend=cuda has no usable GPU"));
}

TEST(Environment, MustNameABackEnd) {
  Chain spectra("cudaframer ! cudafft", caps_of(kMono));
  const std::string bins = spectra.output_caps();
  g_setenv("GST_SPECTRAL_BACKEND", "gpu", TRUE);
  Chain correlation("cudacorrelate", bins);
  correlation.finish();
  EXPECT_THAT(correlation.error(), HasSubstr("GST_SPECTRAL_BACKEND=gpu"));
  EXPECT_THAT(error_of("cudaframer"), HasSubstr("GST_SPECTRAL_BACKEND=gpu"));
  g_unsetenv("GST_SPECTRAL_BACKEND");
}

}  // namespace
}  // namespace spectral::test
