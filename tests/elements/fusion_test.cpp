#include <algorithm>

#include "elements/audio.h"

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
