#include <gmock/gmock.h>
#include <spectral/log.h>
#include <spectral/stream.h>

#include <cstring>
#include <mutex>

#include "lib/run_plan.h"
#include "lib/streams.h"
#include "support/backends.h"
#include "support/checks.h"

namespace spectral::test {
namespace {

SPECTRAL_TEST_SUITE_OF(StreamTest, RandomStreams, 16);
SPECTRAL_TEST_SUITE_OF(StreamTest, Streams, 1);

const Frames kPlainFrames{.signal = {.rate = 8000}, .frame_size = 64, .overlap = 0, .center = false};

TEST_P(RandomStreams, GiveTheSpectraOfEachSignalHoweverItIsSplit) {
  Frames frames = random_frames(random_, one_of(random_, {16, 45, 62, 400}));
  frames.signal.planar = false;
  Stream stream = stream_of({frames, {Fft{}}});
  for (int signals = 0; signals < 2; ++signals) {
    Channels signal = noise(random_, frames.signal.channels, between(random_, 2, 9) * frames.fft_size + 900);
    const Bytes bytes = encode(frames, signal);
    const Floats spectra = feed(stream, bytes);
    EXPECT_TRUE(matches_bins(spectra, reference_dft(reference_frames(frames, signal))));
    stream.push(std::as_bytes(std::span(bytes)));
    stream.reset();
    EXPECT_TRUE(feed(stream, bytes) == spectra);
  }
}

TEST_P(RandomStreams, GiveTheSpectraOfPicturesThatAreGoneByThen) {
  const Tiles tiles = random_tiles(random_, one_of(random_, {8, 15, 34}), 12);
  Stream stream = stream_of({tiles, {Fft{}}});
  std::vector<std::vector<Image>> pictures{noise(random_, tiles.picture), noise(random_, tiles.picture)};
  for (std::vector<Image>& picture : pictures) {
    const EncodedPicture encoded = encode(tiles.picture, picture);
    stream.push(encoded.view(encoded.bytes.data()));
  }
  Floats spectra;
  take_all(stream, spectra);
  for (std::size_t index = 0; index < 2; ++index) {
    EXPECT_TRUE(matches_bins(std::span(spectra).subspan(index * spectra.size() / 2, spectra.size() / 2),
                             reference_dft(reference_tiles(tiles, pictures[index]))));
  }
}

TEST_P(RandomStreams, GiveIntegerSamplesBackExactly) {
  const Frames frames{.signal = {SampleFormat::s16, between(random_, 1, 3)},
                      .frame_size = one_of(random_, {32, 62, 400}),
                      .tail = Tail::pad};
  Channels signal = noise(random_, frames.signal.channels, between(random_, 1, 4000));
  const Bytes bytes = encode(frames, signal);
  Stream stream = stream_of({frames, {Fft{}, Ifft{}, OverlapAdd{}}});
  EXPECT_EQ(frame_type(stream.layout()).element, ElementType::int16);
  EXPECT_TRUE(feed<std::uint8_t>(stream, bytes) == bytes);
}

// Frame k is one click at place[k], so its lag behind another frame is the difference of their places.
TEST_P(RandomStreams, CorrelateAcrossBatches) {
  const Reference reference = any_up_to(random_, Reference::first);
  Frames frames = kPlainFrames;
  frames.window.kind = WindowKind::rectangular;
  std::vector<int> places(between(random_, 2, 60));
  Channels signal(1, std::vector<double>(64 * places.size()));
  std::vector<double> lags;
  for (std::size_t frame = 0; frame < places.size(); ++frame) {
    signal[0][64 * frame + (places[frame] = between(random_, 0, 30))] = 1;
    if (reference == Reference::first) lags.push_back(places[frame] - places[0]);
    if (reference == Reference::previous ? frame > 0 : reference == Reference::pair && frame % 2 == 1)
      lags.push_back(places[frame] - places[frame - 1]);
  }
  Stream stream = stream_of({frames, {Fft{}, Correlate{reference}, Peaks{}}});
  const Floats peaks = feed(stream, encode(frames, signal));
  ASSERT_EQ(peaks.size(), 4 * lags.size());
  for (std::size_t index = 0; index < lags.size(); ++index) EXPECT_NEAR(peaks[4 * index] * 8000, lags[index], 1e-3);
}

TEST_P(Streams, GoOnAfterAnAverage) {
  Channels signal{tone(0.125, 64 * 7, 0.5)};
  Stream stream = stream_of({kPlainFrames, {Fft{}, Average{.frames = 3}, Peaks{}}});
  const Floats peaks = feed(stream, encode(kPlainFrames, signal));
  ASSERT_EQ(peaks.size(), 3 * 4);
  for (std::size_t at = 0; at < peaks.size(); at += 4) {
    EXPECT_NEAR(peaks[at], 1000, 0.01);
    EXPECT_NEAR(peaks[at + 2], 20 * std::log10(0.5), 1e-3);
  }
}

TEST_P(Streams, TakeNewSettingsForWhatComesNextAndRefuseBadOnes) {
  Channels signal{tone(0.125, 64, 0.5)};
  const Bytes bytes = encode(kPlainFrames, signal);
  Stream stream = stream_of({kPlainFrames, {Fft{}, Peaks{}}});
  stream.push(std::as_bytes(std::span(bytes)));
  EXPECT_THROW(stream.update({kPlainFrames, {Fft{}, Peaks{.max_peaks = 0}}}), SettingsError);
  EXPECT_THROW(stream.update({kPlainFrames, {Fft{}}}), SettingsError);
  stream.update({kPlainFrames, {Fft{}, Peaks{.threshold = -3}}});
  const Floats peaks = feed(stream, bytes);
  ASSERT_EQ(peaks.size(), 8);
  EXPECT_NEAR(peaks[0], 1000, 0.01);
  EXPECT_TRUE(std::isnan(peaks[4]));
}

TEST_P(Streams, RefuseTheWrongKindOfInput) {
  Stream signal = stream_of({kPlainFrames, {}});
  EXPECT_THROW(signal.push(PictureView{}), SettingsError);
  EXPECT_THROW(signal.push(Batch{}), SettingsError);
  EXPECT_THROW(stream_of({Tiles{.picture = gray(32, 32)}, {}}).push_uninitialized(4), SettingsError);
  EXPECT_THROW(stream_of({Rows{signal.layout()}, {Fft{}}}).push_uninitialized(4), SettingsError);
}

// The lines that the library has logged since the last call.
std::string take_log() {
  static auto& mutex = *new std::mutex;
  static auto& lines = *new std::string;
  [[maybe_unused]] static const bool is_hooked = (add_log_hook([](LogTopic, LogLevel, std::string_view message) {
                                                    const std::scoped_lock lock(mutex);
                                                    lines.append(message).append("\n");
                                                  }),
                                                  true);
  const std::scoped_lock lock(mutex);
  return std::exchange(lines, "");
}

TEST_P(Streams, FuseUnlessABatchWasReadAndSayWhy) {
  Channels signal{tone(0.125, 64)};
  const Bytes bytes = encode(kPlainFrames, signal);
  for (const bool is_read : {false, true}) {
    take_log();
    Stream first = stream_of({kPlainFrames, {Fft{}}});
    Stream second = stream_of({Rows{first.layout()}, {Peaks{}}});
    first.push(std::as_bytes(std::span(bytes)));
    const Batch spectra = first.take().value();
    if (is_read) {
      EXPECT_EQ(spectra.block().gpu != nullptr, on_gpu());
    }
    second.push(spectra);
    Floats peaks;
    take_all(second, peaks);
    EXPECT_NEAR(peaks.at(0), 1000, 0.01);
    EXPECT_THAT(take_log(), ::testing::HasSubstr(is_read ? "peaks starts a kernel: its input has been computed"
                                                         : "frames, fft, peaks: route="));
  }
}

}  // namespace
}  // namespace spectral::test
