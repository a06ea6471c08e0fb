#include <algorithm>

#include "elements/video.h"
#include "support/pictures.h"

namespace spectral::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::MatchesRegex;

SPECTRAL_ELEMENT_SUITE(Tiler, 1);
SPECTRAL_ELEMENT_SUITE(RandomTiler, 40);

Floats run(const std::string& elements, const Video& video) {
  Chain chain(elements, video.caps());
  chain.push(video.buffer());
  return chain.finish_floats();
}

TEST_P(RandomTiler, MatchesTheReference) {
  const Strings formats = video_formats();
  Tiles tiles = random_tiles(random_, random_side(random_), random_side(random_));
  const Video video(random_, formats[random_() % formats.size()], 4 * tiles.tile_width + between(random_, 8, 30),
                    2 * tiles.tile_height + between(random_, 4, 30), 4 * between(random_, 0, 3));
  tiles.picture.rgb = video.is_rgb();
  if (video.components() == 1) tiles.components = {};
  EXPECT_TRUE(
      matches_bins(run(launch(tiles) + " ! cudafft", video), reference_dft(reference_tiles(tiles, video.images()))))
      << video.caps();
}

TEST_P(Tiler, ReadsEveryFormatAsGStreamerDoes) {
  for (const std::string& format : video_formats()) {
    const Video video(random_, format, 37, 19, format.size() % 2 * 12);
    Tiles tiles{.picture = {.rgb = video.is_rgb()}, .tile_width = 4, .edges = Edges::zero};
    EXPECT_TRUE(matches_frames(run(launch(tiles), video), reference_tiles(tiles, video.images()))) << format;
    for (int component = 0; component < video.components(); ++component) tiles.components.push_back(component);
    EXPECT_TRUE(matches_frames(run("cudatile2d tile-width=4 edges=zero components=all", video),
                               reference_tiles(tiles, video.images())))
        << format;
  }
}

TEST_P(Tiler, HonoursTheCropMeta) {
  const Video video(random_, "NV12", 40, 30, 8);
  Chain chain("cudatile2d tile-width=8 edges=reflect components=all", video.caps());
  Buffer buffer = video.buffer();
  GstVideoCropMeta* crop = gst_buffer_add_video_crop_meta(buffer.get());
  std::tie(crop->x, crop->y, crop->width, crop->height) = std::tuple{6, 4, 20, 18};
  chain.push(std::move(buffer));
  std::vector<Image> cropped;
  for (const Image& whole : video.images()) {
    const int shrink = 40 / whole.width;
    Image& image = cropped.emplace_back(Image{20 / shrink, 18 / shrink});
    for (int y = 4 / shrink; y < 22 / shrink; ++y)
      std::copy_n(&whole.pixels[y * whole.width + 6 / shrink], image.width, std::back_inserter(image.pixels));
  }
  EXPECT_TRUE(
      matches_frames(chain.finish_floats(),
                     reference_tiles({.tile_width = 8, .edges = Edges::reflect, .components = {0, 1, 2}}, cropped)));
}

TEST_P(Tiler, TheResolutionChangesInMidStream) {
  Chain chain("cudatile2d tile-width=8 ! cudafft", Video(random_, "GRAY8", 8, 8).caps());
  for (const int width : {32, 57, 16}) {
    const Video video(random_, width == 57 ? "I420" : "GRAY8", width, 24);
    chain.set_caps(video.caps());
    chain.push(video.buffer());
    EXPECT_TRUE(matches_bins(to_floats(to_bytes(chain.take().at(0).get())),
                             reference_dft(reference_tiles({.tile_width = 8}, video.images()))));
    EXPECT_THAT(chain.output_caps(), HasSubstr(text("shape=(int)< 3, ", width / 8, ", 1, 8, 5 >")));
  }
}

TEST_P(Tiler, PeaksAreWrittenWithTheCentresOfTheirTiles) {
  std::vector<Image> picture{grating(32, 16, 0.25, -0.125, 0.4, 0.5)};
  Bytes bytes;
  for (const double pixel : picture[0].pixels) bytes.push_back(std::lround(255 * pixel));
  Chain chain("cudatile2d tile-width=16 window=hann remove-mean=true ! cudafft ! cudapeak interpolation=none ! peakenc",
              "video/x-raw, format=GRAY8, width=32, height=16, framerate=25/1");
  chain.push(to_buffer(bytes, GST_SECOND));
  EXPECT_THAT(chain.finish_text(), MatchesRegex("frame,time,x,y,component,rank,fx,fy,level,phase\n"
                                                "0,1.000000000,8,8,0,0,0.25,-0.125,-7.9[^\n]*\n"
                                                "0,1.000000000,24,8,0,0,0.25,-0.125,-7.9[^\n]*\n"));
  EXPECT_THAT(chain.plans(), ElementsAre(fused("cudatile2d!cudafft!cudapeak")));
  EXPECT_THAT(column(chain.messages("spectral-peaks").at(0), "x"), ElementsAre(8, 24));
}

TEST_P(Tiler, DropsPicturesThatAreLate) {
  const Video video(random_, "GRAY8", 32, 32);
  for (const bool qos : {true, false}) {
    Chain chain(text("cudatile2d qos=", qos, " ! cudafft"), video.caps());
    gst_harness_push_upstream_event(chain.harness(), gst_event_new_qos(GST_QOS_TYPE_UNDERFLOW, 2, 50 * GST_MSECOND, 0));
    for (guint64 picture = 0; picture < 5; ++picture) chain.push(video.buffer(picture * 40 * GST_MSECOND));
    EXPECT_EQ(chain.finish().size(), qos ? 2 : 5);
    EXPECT_EQ(chain.count(GST_MESSAGE_QOS), qos ? 3 : 0);
  }
}

TEST_P(Tiler, KeptResultsNeverStarveAPoolOfTwo) {
  for (const char* rest : {"", " ! cudafft", " ! queue ! cudafft ! cudapeak"}) {
    Chain chain(text("cudatile2d", rest), "video/x-raw, format=GRAY8, width=64, height=64, framerate=25/1");
    const gst::Object<GstBufferPool> pool(gst_buffer_pool_new());
    GstStructure* config = gst_buffer_pool_get_config(pool.get());
    gst_buffer_pool_config_set_params(config, nullptr, 64 * 64, 2, 2);
    gst_buffer_pool_set_config(pool.get(), config);
    gst_buffer_pool_set_active(pool.get(), TRUE);
    for (int picture = 0; picture < 20; ++picture) {
      GstBuffer* buffer = nullptr;
      GstBufferPoolAcquireParams at_once{.flags = GST_BUFFER_POOL_ACQUIRE_FLAG_DONTWAIT};
      wait_until([&] { return gst_buffer_pool_acquire_buffer(pool.get(), &buffer, &at_once) == GST_FLOW_OK; });
      ASSERT_NE(buffer, nullptr);
      gst_buffer_memset(buffer, 0, picture, gsize{64} * 64);
      chain.push(Buffer(buffer));
    }
    EXPECT_EQ(chain.finish().size(), 20);
    gst_buffer_pool_set_active(pool.get(), FALSE);
  }
}

TEST_P(Tiler, OffersPinnedMemoryOnAGpuAlone) {
  Pipeline pipeline(
      "videotestsrc num-buffers=1 ! video/x-raw, format=GRAY8, width=640, height=480 ! identity name=tap ! "
      "cudatile2d ! cudafft ! fakesink");
  static bool is_pinned = false;
  g_signal_connect(pipeline.element("tap").get(), "handoff", G_CALLBACK(+[](GstElement*, GstBuffer* buffer) {
                     is_pinned = gpu() && gpu()->is_pinned(gst::share_bytes(buffer).get());
                   }),
                   nullptr);
  pipeline.play();
  EXPECT_EQ(pipeline.error(), "");
  EXPECT_EQ(is_pinned, on_gpu());
}

}  // namespace
}  // namespace spectral::test
