// There and back: cudaifft, cudafftfilter and cudaoverlapadd.
#include <gst/audio/audio.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <fstream>

#include "elements/audio.h"
#include "elements/video.h"
#include "support/pictures.h"

namespace spectral::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

SPECTRAL_ELEMENT_SUITE(Loop, 1);
SPECTRAL_ELEMENT_SUITE(RandomLoop, 40);

const std::string kBack = " ! cudaifft ! cudaoverlapadd";

// The transform, and a link that fuses or, by `break_run`, one that puts the spectra in memory.
std::string there(std::mt19937& random, const char* break_run) {
  return " ! " + launch(Fft{.scaling = any_up_to(random, Scaling::density)}) +
         one_of(random, {"", " ! queue", break_run});
}

std::string through(std::mt19937& random) {
  return there(random, " ! tee name=t t. ! fakesink async=false t.") + kBack;
}

std::vector<double> decode(const Bytes& bytes, SampleFormat format) {
  const std::size_t width = std::array{1, 1, 2, 3, 4, 4, 4, 8}.at(static_cast<int>(format));
  std::vector<double> values;
  for (std::size_t at = 0; at < bytes.size(); at += width) {
    std::int64_t word = 0;
    std::memcpy(&word, &bytes[at], width);
    const int unused = format == SampleFormat::s32 ? 32 : 40;
    values.push_back(format == SampleFormat::f64   ? std::bit_cast<double>(word)
                     : format == SampleFormat::f32 ? std::bit_cast<float>(static_cast<std::int32_t>(word))
                                                   : std::ldexp(static_cast<double>(word << unused), -63));
  }
  return values;
}

TEST_P(RandomLoop, TheInverseUndoesTheTransform) {
  const Frames frames = random_frames(random_, random_size(random_));
  Channels signal = noise(random_, frames.signal.channels, 3 * frames.fft_size);
  Chain chain(launch(frames) + there(random_, " ! gdppay ! gdpdepay") + " ! cudaifft", caps_of(frames.signal));
  chain.push_all(encode(frames, signal));
  EXPECT_TRUE(matches_frames(chain.finish_floats(), reference_frames(frames, signal)));
}

TEST_P(RandomLoop, AudioComesBackInAnyBuffers) {
  Frames frames = random_frames(random_, random_size(random_));
  const bool is_covered = !one_in(random_, 4) || frames.signal.format <= SampleFormat::s16;
  if (is_covered)
    std::tie(frames.overlap, frames.hop_size, frames.tail, frames.center) =
        std::tuple{one_of(random_, {0.5, 0.75}), 0, Tail::pad, true};
  if (frames.window.kind == WindowKind::flattop) frames.window.kind = WindowKind::hann;
  frames.signal.planar = false;
  Channels signal = noise(random_, frames.signal.channels, between(random_, 1, 6 * frames.fft_size));
  const Bytes input = encode(frames, signal);
  const std::string elements = launch(frames) + through(random_);
  const auto run = [&](std::size_t each) {
    Chain chain(elements, caps_of(frames.signal));
    chain.push_all(input, each);
    return chain.finish_bytes();
  };
  const Bytes output = run(-1);
  EXPECT_TRUE(run(1 + input.size() / between(random_, 2, 40)) == output);
  if (frames.signal.format <= SampleFormat::s16) {
    EXPECT_TRUE(output == input);
  } else {
    const std::vector<double> values = decode(output, frames.signal.format);
    EXPECT_LE(relative_error(Floats(values.begin(), values.end()), decode(input, frames.signal.format)),
              is_covered ? 5e-6 : 2e-4);
  }
}

TEST_P(RandomLoop, VideoComesBackExactly) {
  const Strings formats = video_formats();
  Tiles tiles = random_tiles(random_, random_side(random_), random_side(random_));
  std::tie(tiles.overlap, tiles.step_x, tiles.step_y, tiles.edges) = std::tuple{0.5, 0, 0, Edges::reflect};
  tiles.window.kind = one_of(random_, {WindowKind::sine, WindowKind::hann, WindowKind::rectangular});
  const Video video(random_, formats[random_() % formats.size()], between(random_, 3, 700), between(random_, 3, 50),
                    4 * between(random_, 0, 3));
  tiles.picture.rgb = video.is_rgb();
  if (video.components() == 1) tiles.components = {};
  Chain chain(launch(tiles) + through(random_), video.caps());
  chain.push(video.buffer(GST_SECOND));
  const std::vector<Buffer> out = chain.finish();
  ASSERT_EQ(out.size(), 1) << chain.error();
  EXPECT_EQ(out[0]->pts, GST_SECOND);
  EXPECT_TRUE(video.images_of(out[0].get()) == video.images()) << video.caps();
}

TEST_P(RandomLoop, FiltersFollowTheirFormulas) {
  const auto mode = any_up_to(random_, FilterMode::gate);
  const bool invert = one_in(random_, 2);
  const Fft fft{.scaling = any_up_to(random_, Scaling::density)};
  const bool is_video = one_in(random_, 2);
  const Frames frames = random_frames(random_, one_of(random_, {22, 45, 64, 400}));
  const Tiles tiles{.tile_width = one_of(random_, {8, 15, 32, 34}), .window = {WindowKind::sine}};
  const Video video(random_, "GRAY8", 72, 40);
  Channels signal = noise(random_, frames.signal.channels, 1000);
  const Bytes input = is_video ? to_bytes(video.buffer().get()) : encode(frames, signal);
  Table spectra = reference_dft(is_video ? reference_tiles(tiles, video.images()) : reference_frames(frames, signal));
  const double low = spectra.center_frequency + 0.1013 * spectra.rate;
  const double high = spectra.center_frequency + 0.3013 * spectra.rate;
  for (Row& row : spectra.rows) {
    for (int at = 0; Value & bin : row) {
      const int x = (at % spectra.width + spectra.width / 2) % spectra.width - spectra.width / 2;
      const double fx = 1.0 * (spectra.iq ? x : std::abs(x)) / spectra.width;
      const double frequency =
          is_video ? std::hypot(fx, std::remainder(1.0 * (at - at % spectra.width) / spectra.width / spectra.height, 1))
                   : spectra.center_frequency + fx * spectra.rate;
      const double noise = 0.01 * spectra.window_squares;
      if (mode == FilterMode::band) bin *= (frequency >= low && frequency <= high) != invert;
      if (mode == FilterMode::wiener && at > 0) bin *= std::max(0.0, 1 - 2 * noise / std::norm(bin));
      if (mode == FilterMode::gate && at > 0) bin *= std::norm(bin) > 6.25 * noise;
      ++at;
    }
  }
  Chain chain(text(is_video ? launch(tiles) : launch(frames), " ! ", launch(fft),
                   one_in(random_, 3) ? " ! gdppay ! gdpdepay" : "",
                   " ! cudafftfilter sigma=0.1 mode=", std::array{"band", "wiener", "gate"}.at(static_cast<int>(mode)),
                   " invert=", invert, " min-frequency=", low, " max-frequency=", high),
              is_video ? video.caps() : caps_of(frames.signal));
  chain.push_all(input);
  EXPECT_TRUE(matches_bins(chain.finish_floats(), spectra, fft));
}

TEST_P(Loop, IsOneRunThatKeepsTheSourcesTimes) {
  Chain chain("cudaframer frame-size=64 hop-size=100 ! cudafft ! cudafftfilter" + kBack, caps_of(kMono));
  for (guint64 at = 0; at < 1000; at += 50) chain.push(to_buffer(ramp(1, 50), GST_SECOND + at * GST_MSECOND));
  GstClockTime next = GST_SECOND;
  for (const Buffer& buffer : chain.finish()) {
    EXPECT_EQ(buffer->pts, next);
    EXPECT_EQ(GST_BUFFER_IS_DISCONT(buffer.get()), next == GST_SECOND);
    EXPECT_EQ(buffer->duration, gst_buffer_get_size(buffer.get()) / 4 * GST_MSECOND);
    next += buffer->duration;
  }
  EXPECT_EQ(next, 2 * GST_SECOND);
  EXPECT_THAT(chain.plans(), ElementsAre(fused("cudaframer!cudafft!cudafftfilter!cudaifft!cudaoverlapadd")));
  EXPECT_EQ(gst_harness_query_latency(chain.harness()), 64 * GST_MSECOND);
}

TEST_P(Loop, OnlyWhatWasTakenChanges) {
  const Frames frames{.signal = {.channels = 8, .rate = 1000}, .frame_size = 64, .tail = Tail::pad, .channels = {3}};
  Channels signal = noise(random_, 8, 5000);
  Floats expected = to_floats(encode(frames, signal));
  Chain chain(launch(frames) + " ! cudafft ! cudafftfilter invert=true" + kBack, caps_of(frames.signal));
  chain.push_all(encode(frames, signal), 10000);
  for (std::size_t at = 3; at < expected.size(); at += 8) expected[at] = 0;
  EXPECT_TRUE(chain.finish_floats() == expected);

  for (const std::string& format : video_formats()) {
    const Video video(random_, format, 20, 10);
    if (video.components() == 1) continue;
    Chain picture(text("cudatile2d tile-width=4 edges=zero components=", video.is_rgb() ? "g" : "u",
                       " ! cudafft ! cudafftfilter invert=true", kBack),
                  video.caps());
    picture.push(video.buffer());
    std::vector<Image> images = video.images();
    std::ranges::fill(images[1].pixels, 0);
    EXPECT_TRUE(video.images_of(picture.finish().at(0).get()) == images) << format;
  }
}

TEST_P(Loop, TheChangeOfAMixOrOfLumaGoesToEveryChannel) {
  Chain chain("cudaframer frame-size=4 tail=pad channels=mix ! cudafft ! cudafftfilter invert=true" + kBack,
              caps_of({.channels = 2}));
  chain.push_all(samples({1, 3, 2, 10}));
  EXPECT_THAT(chain.finish_floats(), ElementsAre(-1, 1, -4, 4));
  Chain picture("cudatile2d tile-width=4 edges=reflect ! cudafft ! cudafftfilter invert=true" + kBack,
                "video/x-raw, format=RGBA, width=1, height=1, framerate=1/1");
  picture.push_all({200, 50, 104, 7});
  EXPECT_THAT(picture.finish_bytes(), ElementsAre(200 - 86, 0, 104 - 86, 7));
}

TEST_P(Loop, PlanarAndBigEndianAudioLeavesAsItCame) {
  const std::string caps =
      "audio/x-raw, format=(string)S16BE, channels=(int)2, rate=(int)8000, layout=(string)non-interleaved";
  Chain chain("cudaframer frame-size=16 ! cudafft" + kBack, caps);
  chain.push_all({1, 2, 3, 4, 5, 6, 7, 8});
  const std::vector<Buffer> out = chain.finish();
  EXPECT_THAT(to_bytes(out.at(0).get()), ElementsAre(1, 2, 3, 4, 5, 6, 7, 8));
  EXPECT_EQ(gst_buffer_get_audio_meta(out[0].get())->samples, 2);
  EXPECT_EQ(chain.output_caps(), caps);
}

TEST_P(Loop, UncentredHannIsExactInsideAndFiniteAtTheEnds) {
  const std::vector<double> signal = noise(random_, 1, 9000)[0];
  Chain chain("cudaframer frame-size=1024 center=false ! cudafft" + kBack, caps_of(kMono));
  chain.push_all(samples(signal));
  const Floats output = chain.finish_floats();
  EXPECT_LE(relative_error(output, signal), 2e-4);
  EXPECT_LE(relative_error(std::span(output).subspan(1024, 6000), std::span(signal).subspan(1024, 6000)), 5e-6);
}

TEST_P(Loop, ATeesOtherBranchIsIntact) {
  const Frames frames{.signal = kMono, .frame_size = 1102};
  Channels signal = noise(random_, 1, 5000);
  Chain chain(
      launch(frames) +
          " ! cudafft ! tee name=t t. ! fakesink async=false t. ! cudaifft ! fakesink async=false t. ! identity",
      caps_of(kMono));
  chain.push_all(encode(frames, signal));
  EXPECT_TRUE(matches_bins(chain.finish_floats(), reference_dft(reference_frames(frames, signal))));
}

TEST_P(Loop, AnEditOfTheSpectraArrivesAndDcIsReal) {
  for (const int size : {16, 22}) {
    Chain chain(
        text("cudaframer frame-size=", size, " window=rectangular overlap=0 center=false ! cudafft name=fft", kBack),
        caps_of(kMono));
    chain.probe("fft", [](GstBuffer* buffer) {
      const float dc[] = {1, 1};
      gst_buffer_memset(buffer, 0, 0, gst_buffer_get_size(buffer));
      gst_buffer_fill(buffer, 0, dc, sizeof dc);
    });
    chain.push_all(ramp(0, size));
    EXPECT_LE(relative_error(chain.finish_floats(), std::vector(size, 1.0 / size)), 2e-6);
  }
}

TEST_P(Loop, BinsThatWereCutOffAreZeros) {
  const std::vector<double> kept = tone(10 / 64.0, 64);
  Chain chain(
      "cudaframer frame-size=64 window=rectangular center=false ! cudafft min-frequency=100 max-frequency=200 ! "
      "cudaifft",
      caps_of(kMono));
  chain.push_all(samples(sum(kept, sum(tone(0, 64), tone(0.25, 64)))));
  EXPECT_LE(relative_error(chain.finish_floats(), kept), 2e-6);
}

TEST_P(Loop, OddIqAndABlackPictureComeBackUnchanged) {
  const Frames frames{.signal = {SampleFormat::u8, 2}, .frame_size = 45, .tail = Tail::pad, .iq = true};
  Channels signal = noise(random_, 2, 500);
  Chain radio(launch(frames) + " ! cudafft" + kBack, caps_of(frames.signal));
  radio.push_all(encode(frames, signal));
  EXPECT_EQ(radio.finish_bytes(), encode(frames, signal));
  const Bytes black(std::size_t{3840} * 2048);
  Chain picture("cudatile2d tile-width=0 ! cudafft ! cudafftfilter mode=wiener" + kBack,
                "video/x-raw, format=GRAY8, width=3840, height=2048, framerate=1/1");
  picture.push_all(black);
  EXPECT_TRUE(picture.finish_bytes() == black);
}

TEST_P(Loop, AFirRingsOutIfAsked) {
  const std::string fir =
      "cudaframer frame-size=2 fft-size=4 window=rectangular overlap=0 tail=pad ! cudafft ! cudafftfilter mode=fir "
      "taps=\"<1, 0, 0.5>\"" +
      kBack;
  for (const bool keeps : {false, true}) {
    Chain chain(fir + (keeps ? " tail=keep" : ""), caps_of(kMono));
    chain.push_all(ramp(1, 4), 4);
    EXPECT_EQ(chain.finish_floats(), keeps ? (Floats{1, 2, 3.5, 5, 1.5, 2}) : (Floats{1, 2, 3.5, 5}));
  }
}

TEST_P(Loop, TapsOutliveTheirFile) {
  const std::string path = text(::testing::TempDir(), "spectral-taps-", getpid(), backend());
  const std::string header = "{'descr': '<f4', 'fortran_order': False, 'shape': (1,), }";
  std::ofstream(path) << std::string("\x93NUMPY\1\0", 8) << static_cast<char>(header.size()) << '\0' << header
                      << std::string("\0\0\0\x40", 4);
  Chain chain(
      "cudaframer frame-size=2 window=rectangular overlap=0 tail=pad ! cudafft ! cudafftfilter name=filter mode=fir "
      "taps-location=" +
          path + kBack,
      caps_of(kMono));
  chain.push_all(ramp(1, 2));
  std::remove(path.c_str());
  chain.set("filter", "sigma", "0.5");
  chain.push_all(ramp(3, 2));
  EXPECT_THAT(chain.finish_floats(), ElementsAre(2, 4, 6, 8));
}

TEST_P(Loop, SaysWhatAFirNeeds) {
  const auto error = [](const std::string& framer) {
    Chain chain("cudaframer frame-size=16 " + framer + " ! cudafft ! cudafftfilter mode=fir taps=\"<1, 2>\"" + kBack,
                caps_of(kMono));
    chain.push_all(ramp(0, 100));
    return chain.error();
  };
  EXPECT_THAT(error(""), HasSubstr("window=rectangular overlap=0 tail=pad window-align=start and fft-size=17"));
  EXPECT_THAT(error("window=rectangular overlap=0 fft-size=17"), HasSubstr("set tail=pad"));
}

TEST_P(Loop, ALaterLoopRestrictsNoEarlierOne) {
  const std::string loop = " ! cudaframer ! cudafft" + kBack;
  Pipeline pipeline("audiotestsrc num-buffers=3 ! audio/x-raw, format=S16LE" + loop + " ! audioconvert" + loop +
                    " ! audio/x-raw, format=F64LE ! appsink name=sink sync=false");
  std::size_t bytes = 0;
  for (const Buffer& buffer : pipeline.collect()) bytes += gst_buffer_get_size(buffer.get());
  EXPECT_EQ(bytes, 3 * 1024 * 8) << pipeline.error();
}

TEST_P(Loop, SpectraAreStoredWholeBesideIt) {
  const Frames frames{.signal = kMono, .frame_size = 64};
  Channels signal = noise(random_, 1, 1000);
  Chain chain(launch(frames) + " ! cudafft ! tee name=t t." + kBack + " ! fakesink async=false t. ! gdppay ! gdpdepay",
              caps_of(kMono));
  chain.push_all(encode(frames, signal), 1000);
  EXPECT_TRUE(matches_bins(chain.finish_floats(), reference_dft(reference_frames(frames, signal))));
}

TEST_P(Loop, TheSourcePassesAPadWithAnOffset) {
  Chain chain("cudaframer frame-size=2 overlap=0 window=rectangular ! cudafft name=fft" + kBack, caps_of(kMono));
  gst_pad_set_offset(gst::Object<GstPad>(gst_element_get_static_pad(chain.element("fft").get(), "src")).get(), 1000);
  chain.push_all(ramp(1, 4));
  EXPECT_THAT(chain.finish_floats(), ElementsAre(1, 2, 3, 4));
}

TEST_P(Loop, UpstreamIsOfferedWhatDownstreamTakes) {
  Pipeline pipeline("audiotestsrc num-buffers=3 ! cudaframer ! cudafft" + kBack +
                    " ! audio/x-raw, format=S16LE, rate=8000 ! appsink name=sink sync=false");
  std::size_t bytes = 0;
  for (const Buffer& buffer : pipeline.collect()) bytes += gst_buffer_get_size(buffer.get());
  EXPECT_EQ(bytes, 3 * 1024 * 2);
}

}  // namespace
}  // namespace spectral::test
