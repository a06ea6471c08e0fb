#include <dlfcn.h>

#include <algorithm>
#include <cstring>

#include "elements/audio.h"
#include "include/gst/spectral/spectral.h"

namespace spectral::test {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::UnorderedElementsAre;

SPECTRAL_ELEMENT_SUITE(Fusion, 1);

const Frames kFrames{.signal = kMono, .frame_size = 400, .hop_size = 50, .fft_size = 2048};

// Checks the peaks that `steps` give, and returns their plans.
Strings plans_of(const std::string& steps, const std::function<void(Chain&)>& prepare = {}) {
  std::mt19937 random(1);
  Channels signal = noise(random, 1, 3000);
  Chain chain(launch(kFrames) + " name=framer ! " + steps, caps_of(kMono));
  if (prepare) prepare(chain);
  chain.push_all(encode(kFrames, signal), 1000);
  EXPECT_TRUE(matches_peaks(chain.finish_floats(), reference_dft(reference_frames(kFrames, signal)), {}, {}));
  return chain.plans();
}

TEST_P(Fusion, AChainIsOneRun) {
  EXPECT_THAT(plans_of("cudafft ! cudapeak"), ElementsAre(fused("cudaframer!cudafft!cudapeak")));
}

TEST_P(Fusion, ReachesThroughQueuesAndTees) {
  EXPECT_THAT(plans_of("queue ! cudafft ! tee ! queue ! cudapeak"), ElementsAre(fused("cudaframer!cudafft!cudapeak")));
}

TEST_P(Fusion, EachBranchOfATeeIsARun) {
  EXPECT_THAT(plans_of("cudafft ! tee name=t t. ! cudapeak max-peaks=2 ! fakesink async=false t. ! cudapeak"),
              ElementsAre(fused("cudaframer!cudafft!cudapeak"), fused("cudaframer!cudafft!cudapeak")));
}

TEST_P(Fusion, AForeignBranchEndsTheRun) {
  EXPECT_THAT(plans_of("cudafft ! tee name=t t. ! fakesink async=false t. ! cudapeak"),
              ElementsAre(fused("cudaframer!cudafft"), fused("cudapeak")));
}

TEST_P(Fusion, WhoeverMapsADeferredBufferSeesItsBytes) {
  Bytes seen;
  const auto look = [&](GstBuffer* buffer) { std::ranges::copy(to_bytes(buffer), std::back_inserter(seen)); };
  EXPECT_THAT(plans_of("cudafft ! cudapeak", [&](Chain& chain) { chain.probe("framer", look); }),
              UnorderedElementsAre(fused("cudaframer"), fused("cudafft!cudapeak")));
  std::mt19937 random(1);
  EXPECT_TRUE(matches_frames(to_floats(seen), reference_frames(kFrames, noise(random, 1, 3000))));
}

TEST_P(Fusion, AnEditIsNeverLostAndSpoilsNoCopy) {
  Chain chain("cudaframer name=framer frame-size=16 window=rectangular center=false ! cudafft", caps_of(kMono));
  std::vector<Buffer> copies;
  chain.probe("framer", [&](GstBuffer* buffer) {
    copies.emplace_back(gst_buffer_copy(buffer));
    copies.emplace_back(gst_buffer_copy_deep(buffer));
    gst_buffer_memset(buffer, 0, 0, gst_buffer_get_size(buffer));
  });
  chain.push_all(samples(std::vector(16, 1.0)));
  EXPECT_EQ(chain.finish_floats(), Floats(18, 0));
  for (const Buffer& copy : copies) EXPECT_EQ(to_floats(to_bytes(copy.get())), Floats(16, 1));
}

TEST_P(Fusion, ACopyOfABufferThatIsBeingWrittenIsACopy) {
  const auto next = [](Chain& chain) {
    chain.push_all(ramp(1, 4));
    return std::move(chain.take().at(0));
  };
  Chain chain("cudaframer frame-size=4 overlap=0 center=false window=rectangular", caps_of(kMono));
  const Bytes nine = samples({9});
  for (const auto copy_of : {gst_buffer_copy_deep, gst_buffer_copy}) {
    const Buffer buffer = next(chain);
    GstMapInfo info{};
    ASSERT_TRUE(gst_buffer_map(buffer.get(), &info, GST_MAP_READWRITE));
    std::ranges::copy(nine, info.data);
    const Buffer copy(copy_of(buffer.get()));
    std::ranges::copy(nine, info.data + 4);
    gst_buffer_unmap(buffer.get(), &info);
    EXPECT_THAT(to_floats(to_bytes(buffer.get())), ElementsAre(9, 9, 3, 4));
    EXPECT_THAT(to_floats(to_bytes(copy.get())), ElementsAre(9, 2, 3, 4));
  }
  // Likewise where it lies, through the plugin that GStreamer has loaded.
  void* const plugin = dlopen("libgstcudaspectral.so", RTLD_NOW | RTLD_NOLOAD);
  const auto map_in_place = reinterpret_cast<decltype(&gst_spectral_map)>(dlsym(plugin, "gst_spectral_map"));
  const auto unmap = reinterpret_cast<decltype(&gst_spectral_unmap)>(dlsym(plugin, "gst_spectral_unmap"));
  const gst::Caps caps(gst_pad_get_current_caps(chain.harness()->sinkpad));
  for (const auto copy_of : {gst_buffer_copy_deep, gst_buffer_copy}) {
    const Buffer buffer = next(chain);
    GstSpectralMap map{};
    ASSERT_TRUE(map_in_place(buffer.get(), caps.get(), GST_MAP_READWRITE, &map, nullptr));
    const Buffer copy(copy_of(buffer.get()));
    if (map.device < 0) std::memcpy(map.data, nine.data(), 4);
    if (map.device >= 0) gpu()->copy({map.data, nine.data(), 4}, nullptr);
    ASSERT_TRUE(unmap(&map, nullptr, nullptr));
    EXPECT_THAT(to_floats(to_bytes(buffer.get())), ElementsAre(9, 2, 3, 4));
    EXPECT_THAT(to_floats(to_bytes(copy.get())), ElementsAre(1, 2, 3, 4));
  }
}

TEST_P(Fusion, DeferredWorkOutlivesItsPipeline) {
  Buffer part;
  {
    Chain chain("cudaframer name=framer frame-size=16 window=rectangular center=false ! cudafft", caps_of(kMono));
    chain.probe("framer",
                [&](GstBuffer* buffer) { part.reset(gst_buffer_copy_region(buffer, GST_BUFFER_COPY_MEMORY, 8, 12)); });
    chain.push_all(ramp(0, 16));
  }
  EXPECT_THAT(to_floats(to_bytes(part.get())), ElementsAre(2, 3, 4));
}

TEST_P(Fusion, AutoFollowsAnExplicitChoiceBeforeTheEnvironment) {
  g_setenv("GST_SPECTRAL_BACKEND", on_gpu() ? "cpu" : "cuda", TRUE);
  EXPECT_THAT(plans_of("cudafft ! queue ! cudapeak backend=" + backend()),
              ElementsAre(fused("cudaframer!cudafft!cudapeak")));
  EXPECT_THAT(plans_of("cudafft ! tee name=t t. ! fakesink async=false t. ! cudapeak backend=" + backend()),
              Each(::testing::StartsWith(backend())));
}

TEST_P(Fusion, ConflictingBackEndsSplitTheRun) {
  if (!on_gpu()) {
    EXPECT_THAT(plans_of("cudafft backend=cpu ! cudapeak backend=cpu"), ::testing::SizeIs(1));
    return;
  }
  EXPECT_THAT(plans_of("cudafft backend=cpu ! cudapeak backend=cuda"),
              ElementsAre("cpu simd cudaframer!cudafft", "cuda fused cudapeak"));
  EXPECT_THAT(plans_of("cudafft backend=cuda ! cudapeak backend=cpu"),
              ElementsAre("cuda fused cudaframer!cudafft", "cpu simd cudapeak"));
}

TEST_P(Fusion, CapsCarryAllThatTheNextElementNeeds) {
  EXPECT_THAT(plans_of("gdppay ! gdpdepay ! cudafft ! gdppay ! gdpdepay ! cudapeak"), ::testing::SizeIs(3));
}

}  // namespace
}  // namespace spectral::test
