// The elements that read whole pictures, and cudafftfilter with a depth: their formats, times and breaks.
#include "elements/video.h"

namespace spectral::test {
namespace {

using ::testing::ElementsAre;

SPECTRAL_ELEMENT_SUITE(WholePictures, 1);

constexpr GstClockTime kPeriod = 40 * GST_MSECOND;
constexpr const char* kDeepFilter =
    "cudatile2d tile-width=8 overlap=0.5 window=sine edges=reflect components=all ! cudafft ! cudafftfilter "
    "name=deep mode=wiener sigma=0 depth=5 ! cudaifft ! cudaoverlapadd";

std::vector<GstClockTime> times_of(const std::vector<Buffer>& buffers) {
  std::vector<GstClockTime> times;
  times.reserve(buffers.size());
  for (const Buffer& buffer : buffers) times.push_back(GST_BUFFER_PTS(buffer.get()) / kPeriod);
  return times;
}

TEST_P(WholePictures, LeaveEveryFormatAsItIsWhereThereIsNothingToDo) {
  for (const std::string& format : video_formats()) {
    const Video video(random_, format, 38, 22, 8);
    for (const char* element : {"cudadenoise sigma=0", "cudaregister output=picture"}) {
      // Each format compiles a kernel of its own for the luma.
      if (on_gpu() && element[4] == 'r' && !one_in(random_, 8)) continue;
      Chain chain(element, video.caps());
      chain.push(video.buffer());
      const std::vector<Buffer> out = chain.finish();
      ASSERT_EQ(out.size(), 1) << chain.error();
      EXPECT_TRUE(video.images_of(out[0].get()) == video.images()) << element << " " << format;
    }
  }
}

TEST_P(WholePictures, AreDenoisedInAllButAlpha) {
  for (const char* format : {"RGBA", "A420", "AYUV64"}) {
    const Video video(random_, format, 40, 36);
    Chain chain("cudadenoise sigma=0.5", video.caps());
    chain.push(video.buffer());
    const std::vector<Image> out = video.images_of(chain.finish().at(0).get());
    for (int component = 0; component < 4; ++component)
      EXPECT_EQ(out[component] == video.images()[component], component == 3) << format << " " << component;
  }
}

TEST_P(WholePictures, WaitForLaterOnesAndKeepTheirOwnPixelsAndTimes) {
  for (const char* line : {"cudadenoise name=deep sigma=0", kDeepFilter}) {
    std::vector<Video> videos;
    for (int picture = 0; picture < 9; ++picture) videos.emplace_back(random_, "I420", picture < 7 ? 32 : 48, 24);
    Chain chain(line, videos[0].caps());
    std::vector<Buffer> out;
    const auto push = [&](int picture) {
      Buffer buffer = videos[picture].buffer(picture * kPeriod);
      if (picture == 3) GST_BUFFER_FLAG_SET(buffer.get(), GST_BUFFER_FLAG_DISCONT);
      chain.push(std::move(buffer));
      std::ranges::move(chain.take(), std::back_inserter(out));
      return out.size();
    };
    EXPECT_THAT((std::array{push(0), push(1), push(2), push(3), push(4)}), ElementsAre(0, 0, 1, 3, 3)) << line;
    chain.set("deep", "depth", "3");
    EXPECT_THAT((std::array{push(5), push(6)}), ElementsAre(5, 6)) << line;
    chain.set_caps(videos[7].caps());
    push(7);
    push(8);
    std::ranges::move(chain.finish(), std::back_inserter(out));
    ASSERT_THAT(times_of(out), ElementsAre(0, 1, 2, 3, 4, 5, 6, 7, 8)) << line << chain.error();
    for (std::size_t picture = 0; picture < out.size(); ++picture)
      EXPECT_TRUE(videos[picture].images_of(out[picture].get()) == videos[picture].images()) << line << picture;
  }
}

TEST_P(WholePictures, ThatWaitAreLatencyAndGoWithAFlush) {
  for (const char* line : {"cudadenoise sigma=0", kDeepFilter}) {
    const Video video(random_, "GRAY8", 32, 24);
    Chain chain(line, "video/x-raw, format=GRAY8, width=32, height=24, framerate=25/1");
    chain.push(video.buffer(0));
    EXPECT_EQ(gst_harness_query_latency(chain.harness()), 2 * kPeriod) << line;
    chain.seek(5 * kPeriod);
    chain.push(video.buffer(5 * kPeriod));
    EXPECT_THAT(times_of(chain.finish()), ElementsAre(5)) << line;
  }
}

TEST_P(WholePictures, PairUpOverABreak) {
  const Video video(random_, "NV12", 64, 48);
  const std::pair<const char*, std::vector<GstClockTime>> cases[] = {
      {"cudapiv", {1, 3}},
      {"cudapiv reference=previous", {1, 2, 3, 4}},
      {"cudapiv reference=first ! peakoverlay", {0, 1, 2, 3, 4}},
      {"cudaregister", {0, 1, 2, 3, 4}}};
  for (const auto& [line, times] : cases) {
    Chain chain(line, video.caps());
    for (int picture = 0; picture < 5; ++picture) {
      Buffer buffer = video.buffer(picture * kPeriod);
      GST_BUFFER_FLAG_SET(buffer.get(), GST_BUFFER_FLAG_DISCONT);
      chain.push(std::move(buffer));
    }
    EXPECT_EQ(times_of(chain.finish()), times) << line << chain.error();
  }
}

TEST_P(WholePictures, DoNotDependOnTheThreads) {
  const Video first(random_, "GRAY8", 300, 280);
  const Video second(random_, "GRAY8", 300, 280);
  for (const char* element : {"cudadenoise", "cudapiv", "cudaregister output=picture"}) {
    const auto with = [&](int threads) {
      Chain chain(text(element, " n-threads=", threads), first.caps());
      chain.push(first.buffer(0));
      chain.push(second.buffer(kPeriod));
      return chain.finish_bytes();
    };
    const Bytes alone = with(1);
    EXPECT_FALSE(alone.empty());
    EXPECT_TRUE(with(3) == alone) << element;
  }
}

}  // namespace
}  // namespace spectral::test
