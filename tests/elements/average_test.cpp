// cudaaverage gives the same bits however its input arrives.
#include <cmath>

#include "elements/audio.h"
#include "elements/video.h"

namespace spectral::test {
namespace {

SPECTRAL_ELEMENT_SUITE(RepeatableAverages, 18);

std::string any_average(std::mt19937& random, int seed, const std::string& frames, const std::string& interval) {
  return text(" ! cudaaverage alpha=0.02 mode=", std::array{"mean", "exponential", "max"}.at(seed % 3),
              one_of<std::string>(random, {"", " frames=" + frames, " interval=" + interval}));
}

TEST_P(RepeatableAverages, OfASignalDependOnNeitherBuffersNorThreads) {
  const int size = one_of(random_, {34, 64, 400, 2048});
  const Frames frames{.signal = {.channels = 2, .rate = 16000}, .frame_size = size, .hop_size = 16};
  const std::string steps =
      std::array{
          "", " output=db", " output=magnitude", " ! cudamel bands=12", " ! cudacorrelate", " ! gdppay ! gdpdepay"}
          .at(GetParam().seed / 3 % 6);
  const std::string average =
      any_average(random_, GetParam().seed, one_of<std::string>(random_, {"13", "333"}), "300000000");
  Channels signal = noise(random_, 2, 16000);
  signal[0][0] = signal[1][9000] = NAN;
  const Bytes input = encode(frames, signal);
  const auto run = [&](std::size_t each, int threads) {
    Chain chain(text(launch(frames), " n-threads=", threads, " ! cudafft", steps, average), caps_of(frames.signal),
                threads == 1);
    chain.push_all(input, each);
    return chain.finish_bytes();
  };
  const Bytes whole = run(input.size(), 1);
  ASSERT_FALSE(whole.empty());
  EXPECT_TRUE(run(between(random_, 100, 400), 1) == whole) << steps << average;
  EXPECT_TRUE(run(between(random_, 1000, 40000), 1) == whole) << steps << average;
  EXPECT_TRUE(run(1000, 3) == whole) << steps << average;
}

TEST_P(RepeatableAverages, OfTilesDoNotDependOnThreads) {
  const std::string rest = text(" ! cudafft", one_in(random_, 2) ? " ! cudacorrelate" : "",
                                any_average(random_, GetParam().seed, "2", "2500000000"));
  const std::array videos{Video(random_, "GRAY8", 320, 240), Video(random_, "GRAY8", 320, 240)};
  const auto run = [&](int threads) {
    Chain chain(text("cudatile2d overlap=0.5 n-threads=", threads, rest), videos[0].caps());
    for (int index = 0; index < 5; ++index) chain.push(videos.at(index / 2 % 2).buffer(index * GST_SECOND));
    return chain.finish_bytes();
  };
  const Bytes alone = run(1);
  ASSERT_FALSE(alone.empty());
  EXPECT_TRUE(run(3) == alone) << rest;
}

}  // namespace
}  // namespace spectral::test
