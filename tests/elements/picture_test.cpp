// Pictures leave peakoverlay and cudaoverlapadd with all that describes them.
#include "elements/video.h"

namespace spectral::test {
namespace {

using ::testing::HasSubstr;

SPECTRAL_ELEMENT_SUITE(Described, 1);

const std::string kRebuilt = "cudatile2d tile-width=8 components=all ! cudafft ! cudaifft ! cudaoverlapadd";
// No peak is this loud, so nothing is drawn.
const std::string kUnmarked = "cudatile2d tile-width=8 ! cudafft ! cudapeak threshold=100 ! peakoverlay";

TEST_P(Described, CapsTimesFlagsAndMetasAreKept) {
  constexpr int kFlags = GST_VIDEO_BUFFER_FLAG_INTERLACED | GST_VIDEO_BUFFER_FLAG_TFF | GST_VIDEO_BUFFER_FLAG_RFF;
  const Video video(random_, "I420", 48, 32);
  for (const std::string& elements : {kRebuilt, kUnmarked}) {
    for (const char* fields :
         {"interlace-mode=(string)mixed", "interlace-mode=(string)interleaved, field-order=(string)bottom-field-first",
          "pixel-aspect-ratio=(fraction)64/45", "framerate=(fraction)0/1, max-framerate=(fraction)30/1",
          "multiview-mode=(string)side-by-side"}) {
      SCOPED_TRACE(text(elements, ", ", fields));
      Chain chain(elements, text(video.caps(), ", ", fields));
      const GstClockTime times[] = {0, 33 * GST_MSECOND, 500 * GST_MSECOND, 517 * GST_MSECOND};
      for (int at = 0; at < 3; ++at) {
        Buffer buffer = video.buffer(times[at]);
        buffer->duration = at == 1 ? GST_CLOCK_TIME_NONE : times[at + 1] - times[at];
        GST_BUFFER_FLAG_SET(buffer.get(), at == 1 ? 0 : kFlags);
        gst_buffer_add_video_region_of_interest_meta(buffer.get(), "face", at, 2, 10, 12);
        gst_buffer_add_video_time_code_meta_full(buffer.get(), 25, 1, nullptr, GST_VIDEO_TIME_CODE_FLAGS_NONE, 1, 2, 3,
                                                 at, 0);
        chain.push(std::move(buffer));
      }
      const std::vector<Buffer> output = chain.finish();
      ASSERT_EQ(output.size(), 3) << chain.error();
      const gst::Caps wanted(gst_caps_from_string(text("video/x-raw, ", fields).c_str()));
      EXPECT_TRUE(gst_caps_is_subset(gst::Caps(gst_caps_from_string(chain.output_caps().c_str())).get(), wanted.get()))
          << chain.output_caps();
      for (int at = 0; at < 3; ++at) {
        GstBuffer* const buffer = output[at].get();
        EXPECT_EQ(buffer->pts, times[at]);
        EXPECT_TRUE(at == 1 || buffer->duration == times[at + 1] - times[at]);
        EXPECT_EQ(GST_BUFFER_FLAGS(buffer) & kFlags, at == 1 ? 0 : kFlags);
        const auto* region = gst_buffer_get_video_region_of_interest_meta(buffer);
        const auto* code = gst_buffer_get_video_time_code_meta(buffer);
        ASSERT_TRUE(region != nullptr && code != nullptr);
        EXPECT_EQ(region->x, at);
        EXPECT_EQ(code->tc.frames, at);
      }
    }
  }
}

Bytes picture_after(const std::string& elements, const std::string& caps, const Bytes& picture) {
  Chain chain(elements, caps);
  chain.push(to_buffer(picture, 0));
  Bytes output = chain.finish_bytes();
  EXPECT_EQ(chain.error(), "");
  return output;
}

// Each field of 4:2:0 has chroma lines of its own, so a height of 4 n + 2 has one more than a progressive picture.
TEST_P(Described, InterlacedPixelsAreKept) {
  for (const char* format : {"I420", "NV12", "YUY2"}) {
    for (const int height : {32, 34}) {
      const std::string caps = text("video/x-raw, format=", format, ", width=48, height=", height,
                                    ", framerate=25/1, interlace-mode=interleaved");
      SCOPED_TRACE(caps);
      const std::string convert = "videoconvert ! video/x-raw, format=BGRx ! identity";
      GstVideoInfo info{};
      gst_video_info_from_caps(&info, gst::Caps(gst_caps_from_string(caps.c_str())).get());
      Bytes picture(info.size);
      std::ranges::generate(picture, std::ref(random_));
      const Bytes expected = picture_after(convert, caps, picture);
      ASSERT_EQ(expected.size(), 4 * 48 * height);
      EXPECT_TRUE(picture_after(kRebuilt + " ! " + convert, caps, picture) == expected);
      EXPECT_TRUE(picture_after(kUnmarked, caps, picture) == expected);
    }
  }
}

// A GPU draws by itself what GStreamer's converter and Cairo draw on the host.
Bytes zone_plate(const char* format, int pace, const std::string& elements) {
  const Pipeline pipeline(text("videotestsrc num-buffers=1 pattern=zone-plate kx2=", pace, " ky2=", pace,
                               " foreground-color=0xffe08030 background-color=0xff204090 ! video/x-raw, width=322, "
                               "height=242, format=",
                               format, elements, " ! appsink name=sink"));
  return to_bytes(pipeline.collect().at(0).get());
}

void expect_same_bgrx(const Bytes& actual, const Bytes& expected, const char* format) {
  ASSERT_EQ(actual.size(), expected.size());
  double sum = 0;
  int most = 0;
  for (std::size_t at = 0; at < actual.size(); ++at) {
    const int difference = at % 4 == 3 ? 0 : std::abs(actual[at] - expected[at]);
    sum += difference;
    most = std::max(most, difference);
  }
  EXPECT_LT(sum / (3 * 322 * 242), 2) << format;
  EXPECT_LT(most, 64) << format;
}

TEST_P(Described, StrokesAreThoseOfTheHost) {
  if (!on_gpu()) GTEST_SKIP() << "the host is the reference";
  for (const char* format : {"P010_10LE", "GRAY8", "GRAY16_BE", "RGB", "BGRA"}) {
    const auto drawn = [&](const char* backend) {
      return zone_plate(
          format, 20,
          text(" ! cudatile2d window=hann remove-mean=true backend=", backend, " ! cudafft ! cudapeak ! peakoverlay"));
    };
    expect_same_bgrx(drawn("cuda"), drawn("cpu"), format);
  }
}

// The host is no reference here: GStreamer's quick conversions from 8-bit YUV are up to 4 levels too dark.
TEST_P(Described, ColoursAreThoseOfTheSource) {
  if (!on_gpu()) GTEST_SKIP() << "on the host, GStreamer converts them";
  for (const char* format : {"NV12", "I420", "YUY2"}) {
    expect_same_bgrx(
        zone_plate(format, 4, " ! cudatile2d backend=cuda ! cudafft ! cudapeak threshold=100 ! peakoverlay"),
        zone_plate("BGRx", 4, ""), format);
  }
}

TEST_P(Described, RegionsMoveWithTheCrop) {
  const Video video(random_, "GRAY8", 48, 32);
  for (const std::string& elements : {kRebuilt, kUnmarked}) {
    Chain chain(elements, video.caps());
    Buffer buffer = video.buffer();
    GstVideoCropMeta* const crop = gst_buffer_add_video_crop_meta(buffer.get());
    std::tie(crop->x, crop->y, crop->width, crop->height) = std::tuple{8, 4, 24, 16};
    gst_buffer_add_video_region_of_interest_meta(buffer.get(), "outside", 0, 0, 8, 8);
    gst_buffer_add_video_region_of_interest_meta(buffer.get(), "across", 28, 6, 10, 10);
    chain.push(std::move(buffer));
    const Buffer output = std::move(chain.finish().at(0));
    EXPECT_THAT(chain.output_caps(), HasSubstr("width=(int)24, height=(int)16"));
    EXPECT_EQ(gst_buffer_get_video_crop_meta(output.get()), nullptr);
    ASSERT_EQ(gst_buffer_get_n_meta(output.get(), GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE), 1);
    const auto* region = gst_buffer_get_video_region_of_interest_meta(output.get());
    EXPECT_EQ((std::array{region->x, region->y, region->w, region->h}), (std::array<guint, 4>{20, 2, 4, 10}));
  }
}

}  // namespace
}  // namespace spectral::test
