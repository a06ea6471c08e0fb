#include <gst/audio/audio.h>

#include <algorithm>

#include "elements/audio.h"

namespace spectral::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

SPECTRAL_ELEMENT_SUITE(Framer, 1);
SPECTRAL_ELEMENT_SUITE(RandomFramer, 40);

Floats run(const Frames& frames, const std::string& rest, Channels& signal, std::size_t each = -1) {
  Chain chain(launch(frames) + rest, caps_of(frames.signal));
  chain.push_all(encode(frames, signal), each);
  return chain.finish_floats();
}

TEST_P(RandomFramer, MatchesTheReferenceInAnyBuffers) {
  const Frames frames = random_frames(random_, random_size(random_));
  const Fft fft{.output = any_up_to(random_, Output::phase), .scaling = any_up_to(random_, Scaling::density)};
  Channels signal = noise(random_, frames.signal.channels, between(random_, 1, 8 * frames.fft_size));
  const std::size_t each = frames.signal.planar ? -1 : between(random_, 1, 40 * frames.fft_size);
  const Floats bins = run(frames, " ! " + launch(fft), signal, each);
  EXPECT_TRUE(matches_bins(bins, reference_dft(reference_frames(frames, signal)), fft));
  EXPECT_TRUE(matches_frames(run(frames, "", signal, each), reference_frames(frames, signal)));
}

TEST_P(Framer, BuffersOfAnySizeGiveTheSameBytes) {
  Channels signal = noise(random_, 1, 40000);
  for (const int size : {400, 1102}) {
    const Frames frames{.signal = kMono, .frame_size = size, .hop_size = 160, .pad_mode = PadMode::reflect};
    const Floats whole = run(frames, " ! cudafft", signal);
    EXPECT_TRUE(matches_bins(whole, reference_dft(reference_frames(frames, signal))));
    for (const std::size_t each : {1, 159, 161, 4096, 33000})
      EXPECT_EQ(run(frames, " ! cudafft", signal, 4 * each), whole) << "in buffers of " << each;
  }
}

TEST_P(Framer, ShortInputIsReflectedAsByNumpy) {
  const Frames frames{.signal = kMono, .frame_size = 400, .pad_mode = PadMode::reflect, .tail = Tail::pad};
  for (const int length : {0, 1, 200, 201}) {
    Channels signal = noise(random_, 1, length);
    EXPECT_TRUE(matches_frames(run(frames, "", signal, 28), reference_frames(frames, signal))) << length;
  }
}

TEST_P(Framer, TheFirstReflectedFrameIs3212) {
  Chain chain("cudaframer frame-size=4 window=rectangular pad-mode=reflect", caps_of(kMono));
  chain.push_all(ramp(1, 8));
  EXPECT_THAT(std::span<const float>(chain.finish_floats()).first(4), ElementsAre(3, 2, 1, 2));
}

TEST_P(Framer, EachFrameLeavesOnceCompleteWithTheTimeOfItsCentre) {
  Chain chain("cudaframer frame-size=8 hop-size=3 center=false", caps_of(kMono));
  chain.push(to_buffer(ramp(0, 7), GST_SECOND));
  EXPECT_EQ(chain.take().size(), 0);
  for (guint64 frame = 0; frame < 3; ++frame) {
    chain.push(to_buffer(ramp(0, 3)));
    const std::vector<Buffer> out = chain.take();
    ASSERT_EQ(out.size(), 1);
    EXPECT_EQ(out[0]->pts, GST_SECOND + (4 + 3 * frame) * GST_MSECOND);
    EXPECT_EQ(out[0]->duration, 3 * GST_MSECOND);
    EXPECT_EQ(out[0]->offset, frame);
  }
}

TEST_P(Framer, ReadsPlanesWhereTheAudioMetaPutsThem) {
  Chain chain("cudaframer frame-size=2 overlap=0 center=false window=rectangular",
              caps_of({.channels = 2, .rate = 1000, .planar = true}));
  GstAudioInfo info{};
  gst_audio_info_set_format(&info, GST_AUDIO_FORMAT_F32LE, 1000, 2, nullptr);
  info.layout = GST_AUDIO_LAYOUT_NON_INTERLEAVED;
  gsize offsets[] = {20, 4};
  Buffer buffer = to_buffer(ramp(0, 8));
  gst_buffer_add_audio_meta(buffer.get(), &info, 2, offsets);
  chain.push(std::move(buffer));
  EXPECT_THAT(chain.finish_floats(), ElementsAre(5, 6, 1, 2));
}

TEST_P(Framer, TakesBigEndianSamples) {
  Chain chain("cudaframer frame-size=2 overlap=0 center=false window=rectangular",
              "audio/x-raw, format=S24BE, channels=1, rate=8000, layout=interleaved");
  chain.push_all({0x40, 0, 0, 0xe0, 0, 0});
  EXPECT_THAT(chain.finish_floats(), ElementsAre(0.5, -0.25));
}

TEST_P(Framer, WarnsOfInputThatEndsInsideASample) {
  Chain chain("cudaframer frame-size=2", caps_of(kMono));
  chain.push_all(Bytes(11));
  EXPECT_EQ(chain.finish_floats().size(), 6);
  EXPECT_THAT(chain.warning(), HasSubstr("3 bytes into a sample"));
}

TEST_P(Framer, SaysWhyAStreamGaveNoFrame) {
  Chain empty("cudaframer", caps_of(kMono));
  EXPECT_THAT(empty.finish(), ::testing::IsEmpty());
  EXPECT_THAT(empty.warning(), HasSubstr("without a sample"));

  Chain brief("cudaframer center=false", caps_of(kMono));
  brief.push_all(ramp(0, 2047));
  EXPECT_THAT(brief.finish(), ::testing::IsEmpty());
  EXPECT_THAT(brief.warning(), HasSubstr("before its first frame"));
}

TEST_P(Framer, DoesNotWarnOfASeekToTheEnd) {
  Chain chain("cudaframer center=false", caps_of(kMono));
  chain.push_all(ramp(0, 2048));
  chain.seek(GST_SECOND);
  chain.finish();
  EXPECT_EQ(chain.warning(), "");
}

}  // namespace
}  // namespace spectral::test
