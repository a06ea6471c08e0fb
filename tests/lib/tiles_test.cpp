#include <gmock/gmock.h>

#include <cmath>

#include "lib/run_plan.h"
#include "support/backends.h"
#include "support/checks.h"

namespace spectral::test {
namespace {

SPECTRAL_TEST_SUITE(Tiling, 1);
SPECTRAL_TEST_SUITE(RandomTiling, 50);
SPECTRAL_TEST_SUITE(RandomLargeTiles, 8);

void expect_accurate(const std::shared_ptr<Gpu>& gpu, std::mt19937& random, const Tiles& tiles) {
  std::vector<Image> picture = noise(random, tiles.picture);
  const Floats actual = run_tiles(gpu, tiles, {Fft{}}, picture);
  EXPECT_TRUE(matches_bins(actual, reference_dft(reference_tiles(tiles, picture))))
      << tiles.tile_width << " x " << tiles.tile_height;
}

Tiles any_tiles(std::mt19937& random) {
  const int width = random_side(random);
  return random_tiles(random, width, one_in(random, 3) ? width : random_side(random));
}

TEST_P(RandomTiling, SpectraMatchTheReferenceFusedAndUnfused) {
  const Tiles tiles = any_tiles(random_);
  const Fft fft{.output = any_up_to(random_, Output::phase), .scaling = any_up_to(random_, Scaling::density)};
  std::vector<Image> picture = noise(random_, tiles.picture);
  const Floats rows = run_tiles(gpu(), tiles, {}, picture);
  const Table expected = reference_tiles(tiles, picture);
  const Table spectra = reference_dft(expected);
  EXPECT_TRUE(matches_frames(rows, expected));
  EXPECT_TRUE(matches_bins(run_tiles(gpu(), tiles, {fft}, picture), spectra, fft));
  EXPECT_TRUE(matches_bins(run_rows(gpu(), layout_of({tiles, {}}), fft, rows), spectra, fft));
}

TEST_P(RandomTiling, PeaksMatchTheReferenceFusedAndUnfused) {
  Tiles tiles = any_tiles(random_);
  // Tiles that are all but empty or symmetric have ties, which rounding decides.
  tiles.edges = Edges::drop;
  if (std::min(tiles.tile_width, tiles.tile_height) < 6) tiles.window = {WindowKind::rectangular};
  const Fft fft{.output = one_in(random_, 2) ? Output::complex : any_up_to(random_, Output::db),
                .scaling = any_up_to(random_, Scaling::density)};
  Peaks peaks{.max_peaks = one_of(random_, {1, 1, 2, 7}),
              .min_distance = one_of(random_, {0, 0, 3}),
              .interpolation = one_in(random_, 4) ? Interpolation::none : Interpolation::parabolic,
              .ignore_dc = !one_in(random_, 4)};
  if (one_in(random_, 3)) peaks.min_frequency = 0.1013, peaks.max_frequency = 0.4013;
  std::vector<Image> picture = noise(random_, tiles.picture);
  const Floats fused = run_tiles(gpu(), tiles, {fft, peaks}, picture);
  const Floats unfused = run_rows(gpu(), layout_of({tiles, {fft}}), peaks, run_tiles(gpu(), tiles, {fft}, picture));
  const Table spectra = reference_dft(reference_tiles(tiles, picture));
  EXPECT_TRUE(matches_peaks(fused, spectra, fft, peaks));
  EXPECT_TRUE(matches_peaks(unfused, spectra, fft, peaks));
}

// On a GPU these fill a block, or take a kernel for their columns and one for their lines.
TEST_P(RandomLargeTiles, HaveTheSpectraAndPeaksOfTheReference) {
  const auto side = [&] { return one_in(random_, 2) ? between(random_, 65, 400) : one_of(random_, {96, 128, 256}); };
  const int width = side();
  const int height = side();
  const Tiles tiles{.picture = gray(width * 3 / 2 + 1, height + 3),
                    .tile_width = width,
                    .tile_height = height,
                    .overlap = 0.5,
                    .window = {any_up_to(random_, WindowKind::hann)},
                    .remove_mean = true};
  const Fft fft{.output = any_up_to(random_, Output::db)};
  const Peaks peaks{.max_peaks = one_of(random_, {1, 10}), .min_distance = one_of(random_, {0, 20})};
  std::vector<Image> picture = noise(random_, tiles.picture);
  const Floats bins = run_tiles(gpu(), tiles, {fft}, picture);
  const Table spectra = reference_dft(reference_tiles(tiles, picture));
  EXPECT_TRUE(matches_bins(bins, spectra, fft)) << width << " x " << height;
  EXPECT_TRUE(matches_peaks(run_tiles(gpu(), tiles, {fft, peaks}, picture), spectra, fft, peaks));
}

TEST_P(Tiling, TakesTheSmallestAndThinnestTiles) {
  for (const auto& [width, height] : {std::pair{1, 1},
                                      {2, 2},
                                      {3, 1},
                                      {1, 3},
                                      {64, 2},
                                      {2, 64},
                                      {300, 1},
                                      {1, 300},
                                      {3, 3000},
                                      {10243, 3},
                                      {3, 10243}}) {
    expect_accurate(gpu(), random_, {gray(width + 5, height + 5), width, height, 0.5});
  }
}

TEST_P(Tiling, OddTilesNeedNoAlignment) {
  for (const int side : {35, 37}) expect_accurate(gpu(), random_, {gray(141, 109), side});
}

TEST_P(Tiling, TakesAWholePictureAsOneTile) {
  for (const auto& [width, height] : {std::pair{512, 512}, {511, 369}, {1920, 1080}}) {
    expect_accurate(gpu(), random_, {gray(width, height), 0});
  }
}

TEST_P(Tiling, EdgesCoverAPictureSmallerThanATile) {
  for (const Edges edges : {Edges::zero, Edges::reflect}) {
    expect_accurate(gpu(), random_, {.picture = gray(5, 1), .tile_width = 16, .overlap = 0.5, .edges = edges});
  }
}

TEST_P(Tiling, PaddingIsZeroInAReusedBuffer) {
  const Tiles tiles{.picture = gray(3, 5), .tile_width = 3, .tile_height = 5, .fft_width = 8, .fft_height = 8};
  Plan plan({tiles, {Fft{}}}, gpu());
  for (std::vector<Image> picture : {noise(random_, tiles.picture), {grating(3, 5, 0, 0)}}) {
    const EncodedPicture encoded = encode(tiles.picture, picture);
    const Floats bins =
        run_plan(plan, gpu(), encoded.bytes, 1, [&](const std::uint8_t* data) { return encoded.view(data); });
    EXPECT_TRUE(matches_bins(bins, reference_dft(reference_tiles(tiles, picture))));
    EXPECT_EQ(std::abs(bins[0] - 15) < 1e-5, picture[0].pixels[0] == 1);
  }
}

TEST_P(Tiling, AGratingBesideColumnZeroHasNoGhost) {
  const Tiles tiles{.picture = gray(32, 32, PixelWord::f32), .window = {WindowKind::hann}};
  std::vector picture{grating(32, 32, 1.0 / 32, 6.0 / 32, 1, 0, 0.4)};
  const Floats slots = run_tiles(gpu(), tiles, {Fft{}, Peaks{.max_peaks = 2, .threshold = -60}}, picture);
  EXPECT_THAT(Floats(slots.begin(), slots.begin() + 3),
              ::testing::Pointwise(::testing::FloatNear(1e-4F), {1.0F / 32, 6.0F / 32, 0.0F}));
  EXPECT_NEAR(slots[3], std::remainder(0.4 + 7 * M_PI, 2 * M_PI), 1e-4);
  EXPECT_TRUE(std::isnan(slots[4]));
}

TEST_P(Tiling, HannPeaksAreAsAccurateAsPromised) {
  const Tiles tiles{.picture = gray(32, 32, PixelWord::f32), .window = {WindowKind::hann}};
  for (int step = 0; step < 25; ++step) {
    const double x = 7 + step % 5 * 0.125;
    const double y = -5 - std::floor(step / 5.0) * 0.125;
    std::vector picture{grating(32, 32, x / 32, y / 32)};
    const Floats slot = run_tiles(gpu(), tiles, {Fft{}, Peaks{}}, picture);
    EXPECT_NEAR(32 * slot[0], x, 0.02);
    EXPECT_NEAR(32 * slot[1], y, 0.02);
    EXPECT_NEAR(slot[2], 0, 0.75);
  }
}

TEST_P(Tiling, AFlatTileHasNoPeaksOnceItsMeanIsRemoved) {
  for (const int side : {24, 34}) {
    const Tiles tiles{.picture = gray(side, side, PixelWord::u16),
                      .tile_width = side,
                      .window = {WindowKind::hann},
                      .remove_mean = true};
    std::vector picture{grating(side, side, 0, 0)};
    EXPECT_THAT(run_tiles(gpu(), tiles, {Fft{}, Peaks{.threshold = -1000}}, picture),
                ::testing::Each(::testing::IsNan()));
  }
}

TEST_P(Tiling, ANanSpoilsOnlyItsOwnTileOfAnAwkwardSize) {
  for (const auto& [width, height] : {std::pair{10243, 2}, {10243, 3}, {7, 10244}}) {
    const int across = width < height ? 3 : 1;
    const Tiles tiles{gray(across * width, 3 / across * height, PixelWord::f32), width, height};
    std::vector<Image> picture = noise(random_, tiles.picture);
    const Floats clean = run_tiles(gpu(), tiles, {Fft{}}, picture);
    picture[0].pixels[across == 3 ? width : width * height] = NAN;
    const Floats spoilt = run_tiles(gpu(), tiles, {Fft{}}, picture);
    const std::size_t each = clean.size() / 3;
    EXPECT_TRUE(std::isnan(spoilt[each]));
    for (const std::size_t first : {std::size_t{0}, 2 * each})
      EXPECT_TRUE(std::equal(&clean[first], &clean[first] + each, &spoilt[first])) << width << " x " << height;
  }
}

TEST_P(Tiling, TakesTheRouteThatTheManualNames) {
  const auto route = [](int width, int height) {
    return std::string(Plan({Tiles{gray(width, height), 0}, {Fft{}}}, gpu()).route());
  };
  for (const int side : {34, 64, 511}) EXPECT_EQ(route(side, side), on_gpu() ? "fused" : "simd");
  EXPECT_EQ(route(10243, 2), on_gpu() ? "cufft" : "simd");
}

}  // namespace
}  // namespace spectral::test
