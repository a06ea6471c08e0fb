// Pictures that are on the GPU already. These need GStreamer's nvcodec plugin, and so a GPU.
#include "elements/video.h"

namespace spectral::test {
namespace {

class CudaMemory : public ::testing::Test {
 protected:
  void SetUp() override {
    g_unsetenv("GST_SPECTRAL_BACKEND");
    if (!any_gpu() || !gst::Object<GstElementFactory>(gst_element_factory_find("cudaupload")))
      GTEST_SKIP() << "no usable GPU, or no cudaupload";
  }
};

TEST_F(CudaMemory, IsReadWhereItLies) {
  std::mt19937 random(1);
  for (const char* format : {"NV12", "I420", "P010_10LE", "RGBA"}) {
    for (const std::string backend : {"auto", "cpu"}) {
      const Video video(random, format, 202, 122);
      const Tiles tiles{.picture = {.rgb = video.is_rgb()}, .overlap = 0.5, .components = {0, 1, 2}};
      Chain chain("cudaupload ! video/x-raw(memory:CUDAMemory) ! " + launch(tiles) + " ! cudafft backend=" + backend,
                  video.caps());
      chain.push(video.buffer());
      EXPECT_TRUE(matches_bins(chain.finish_floats(), reference_dft(reference_tiles(tiles, video.images())))) << format;
      EXPECT_THAT(chain.plans(),
                  ::testing::ElementsAre(::testing::StartsWith(backend == "cpu" ? "cpu" : "cuda fused")));
    }
  }
}

TEST_F(CudaMemory, LeavesInItOrInSystemMemory) {
  std::mt19937 random(1);
  const Video video(random, "NV12", 202, 122);
  for (const char* sink : {"video/x-raw(memory:CUDAMemory) ! cudadownload ! video/x-raw", "video/x-raw"}) {
    Chain chain(text("cudaupload ! video/x-raw(memory:CUDAMemory) ! cudatile2d overlap=0.5 edges=reflect ! cudafft ! "
                     "cudaifft ! cudaoverlapadd ! ",
                     sink, " ! identity"),
                video.caps());
    chain.push(video.buffer());
    const std::vector<Buffer> out = chain.finish();
    ASSERT_EQ(out.size(), 1) << chain.error();
    EXPECT_TRUE(video.images_of(out[0].get()) == video.images());
  }
}

TEST_F(CudaMemory, IsDenoisedWhereItLies) {
  std::mt19937 random(1);
  for (const char* format : {"NV12", "P010_10LE"}) {
    const Video video(random, format, 202, 122);
    Chain chain(
        "cudaupload ! video/x-raw(memory:CUDAMemory) ! cudadenoise sigma=0 ! video/x-raw(memory:CUDAMemory) ! "
        "cudadownload ! video/x-raw ! identity",
        video.caps());
    for (int picture = 0; picture < 3; ++picture) chain.push(video.buffer(picture * GST_SECOND));
    const std::vector<Buffer> out = chain.finish();
    ASSERT_EQ(out.size(), 3) << chain.error();
    EXPECT_TRUE(video.images_of(out[1].get()) == video.images());
    EXPECT_THAT(chain.plans(), ::testing::ElementsAre("cuda fused cudadenoise"));
  }
}

TEST_F(CudaMemory, IsDrawnOnWhereItLies) {
  std::mt19937 random(1);
  const Video video(random, "NV12", 202, 122);
  const auto drawn = [&](const char* sink) {
    Chain chain(text("cudaupload ! video/x-raw(memory:CUDAMemory) ! cudatile2d ! cudafft ! cudapeak ! peakoverlay ! ",
                     sink, " ! identity"),
                video.caps());
    chain.push(video.buffer());
    return chain.finish_bytes();
  };
  const Bytes picture = drawn("video/x-raw");
  EXPECT_EQ(picture.size(), 4 * 202 * 122);
  EXPECT_TRUE(drawn("video/x-raw(memory:CUDAMemory) ! cudadownload ! video/x-raw") == picture);
}

}  // namespace
}  // namespace spectral::test
