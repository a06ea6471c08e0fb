// Caps as they lie in users' GDP streams. These texts never change: a later field must be optional.
#include "elements/audio.h"

namespace spectral::test {
namespace {

SPECTRAL_ELEMENT_SUITE(Stored, 1);

const std::string kAudio =
    ", dimensions=1, rate=1000, iq=false, center-frequency=0.0, frame-size=6, hop-size=2, fft-size=8, window-offset=0, "
    "origin=-3, taps=0, window=hann, window-param=0.0, channels=2, channel-numbers=<0, 1>";
const std::string kVideo =
    ", dimensions=2, tile-width=4, tile-height=4, step-x=4, step-y=4, fft-width=4, fft-height=4, origin-x=0, "
    "origin-y=0, window=rectangular, window-param=0.0, grids=<<2, 2, 0>, <1, 1, 1>, <1, 1, 2>>, width=8, height=8, "
    "framerate=30/1";
const std::string kCorrelation =
    ", output=magnitude, scaling=none, min-db=-200.0, first-bin=0, bins=4, domain=correlation, weighting=none";

// `elements` still write `stored`, and a frame of `floats` floats with those caps is still read.
void expect_kept(const std::string& elements, const std::string& stored, std::size_t floats, const char* npy_shape) {
  const Chain writer(elements, elements.starts_with("cudaframer")
                                   ? caps_of({.channels = 2, .rate = 1000})
                                   : "video/x-raw, format=I420, width=8, height=8, framerate=30/1");
  EXPECT_TRUE(gst_caps_is_subset(gst::Caps(gst_pad_get_current_caps(writer.harness()->sinkpad)).get(),
                                 gst::Caps(gst_caps_from_string(stored.c_str())).get()))
      << writer.output_caps();
  Chain reader("gdppay ! gdpdepay ! npyenc", stored);
  reader.push_all(Bytes(4 * floats));
  EXPECT_THAT(reader.finish_text(), ::testing::HasSubstr(npy_shape));
}

TEST_P(Stored, CapsOfAudioAreKept) {
  const std::string framer = "cudaframer frame-size=6 fft-size=8";
  expect_kept(framer, "application/x-spectral-frames, format=float32, shape=<2, 8>" + kAudio, 16, ", 2, 8)");
  expect_kept(framer + " ! cudafft",
              "application/x-spectral-bins, format=complex64, shape=<2, 5>, output=complex, scaling=none, "
              "min-db=-200.0, first-bin=0, bins=5, domain=spectrum" +
                  kAudio,
              20, ", 2, 5)");
  expect_kept(framer + " ! cudafft ! cudamel bands=3",
              "application/x-spectral-bins, format=float32, shape=<2, 3>, output=power, scaling=none, min-db=-100.0, "
              "first-bin=0, bins=3, domain=mel, mel-scale=slaney, min-frequency=0.0, max-frequency=500.0" +
                  kAudio,
              6, ", 2, 3)");
}

TEST_P(Stored, CapsOfVideoAreKept) {
  const std::string tiler = "cudatile2d tile-width=4 components=all";
  expect_kept(tiler, "application/x-spectral-frames, format=float32, shape=<6, 4, 4>" + kVideo, 96, ", 6, 4, 4)");
  expect_kept(tiler + " ! cudafft ! cudacorrelate",
              "application/x-spectral-bins, format=float32, shape=<6, 4, 4>" + kCorrelation + kVideo, 96, ", 6, 4, 4)");
  expect_kept(tiler + " ! cudafft ! cudacorrelate ! cudapeak",
              "application/x-spectral-peaks, format=float32, shape=<6, 1, 4>, max-peaks=1" + kCorrelation + kVideo, 24,
              ", 6, 1, 4)");
}

}  // namespace
}  // namespace spectral::test
