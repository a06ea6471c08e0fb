// The GPU's kernels, as far as that needs no GPU.
#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <thread>

#include "core/lower.h"
#include "cuda/compiler.h"
#include "cuda/disk_cache.h"
#include "cuda/kernel_source.h"
#include "cuda/mergers.h"
#include "support/backends.h"
#include "support/pictures.h"
#include "support/signals.h"

namespace spectral::test {
namespace {

void expect_all_compile(const Recipe& recipe, int capability) {
  const auto expect_compiles = [&](const cuda::KernelSource& source) {
    EXPECT_THAT(cuda::compile(source.text, capability), ::testing::StartsWith("\177ELF")) << source.text;
  };
  const Program program = lower(recipe).front();
  const cuda::LoadPiece load = cuda::load_piece_of(program.source).value();
  expect_compiles(cuda::fused_source(program).value().kernel);
  expect_compiles(cuda::gather_source(load, row_bytes(program.source)));
  if (load.removes_mean) expect_compiles(cuda::means_source(load, row_bytes(program.source)));
  for (const Stage& stage : program.stages) {
    if (!is_transform(stage)) expect_compiles(cuda::lone_step_source(cuda::step_piece_of(stage)));
  }
  if (!std::holds_alternative<Ifft>(recipe.steps.back())) return;
  const Layout spectra = layout_of({recipe.source, {recipe.steps[0]}});
  expect_compiles(cuda::fused_source(lower({Rows{spectra}, {recipe.steps[1], Ifft{}}})[0]).value().kernel);
  if (const auto* frames = std::get_if<FrameSource>(&program.source))
    return expect_compiles(cuda::merge_source(SignalMergeShape{frames->shape, frames->shape.size}));
  const TileShape& tiles = std::get<TileSource>(program.source).shape;
  expect_compiles(cuda::merge_source(
      PictureMergeShape{tiles.word, tiles.x, tiles.y, tiles.remove_mean, tiles.mixed > 1, 1, {{0, 12}}}));
}

std::vector<Step> random_steps(std::mt19937& random) {
  std::vector<Step> steps{Fft{.output = any_up_to(random, Output::db), .scaling = any_up_to(random, Scaling::density)}};
  if (one_in(random, 2)) steps.emplace_back(Peaks{.max_peaks = one_of(random, {1, 9})});
  return steps;
}

std::vector<Step> loop_steps(std::mt19937& random) {
  return {Fft{.scaling = any_up_to(random, Scaling::density)}, Filter{any_up_to(random, FilterMode::gate)}, Ifft{}};
}

class Kernels : public ::testing::TestWithParam<int> {};

INSTANTIATE_TEST_SUITE_P(, Kernels, ::testing::Values(16, 45, 400, 2048, 2401, 8192));

TEST_P(Kernels, CompileForFrames) {
  std::mt19937 random(GetParam());
  expect_all_compile({random_frames(random, GetParam()), random_steps(random)}, one_of(random, {75, 90}));
  expect_all_compile({random_frames(random, GetParam()), loop_steps(random)}, 90);
}

TEST(Answers, Compile) {
  const Frames speech{.signal = {.rate = 16000}, .frame_size = 400};
  expect_all_compile({speech, {Fft{}, Mel{.output = Output::log10}, Average{AverageMode::exponential}}}, 90);
  expect_all_compile({speech, {Fft{.output = Output::db}, Pool{{{0, 3}}}}}, 75);
  EXPECT_FALSE(cuda::compile(cuda::merge_source(FoldShape{80}).text, 90).empty());
  const Source radio = Frames{.signal = {.channels = 4}, .frame_size = 4096, .iq = true};
  for (const Source& source : {Source(speech), radio, Source(Tiles{.picture = gray(64, 64)})}) {
    const Rows spectra{layout_of({source, {Fft{}}})};
    expect_all_compile({spectra, {Correlate{.weighting = Weighting::phase}, Peaks{.max_peaks = 3}}}, 90);
    if (!spectra.layout.iq) expect_all_compile({spectra, {Correlate{}, Average{}}}, 90);
  }
}

class TileKernels : public ::testing::TestWithParam<int> {};

INSTANTIATE_TEST_SUITE_P(, TileKernels, ::testing::Values(4, 15, 32, 64));

TEST_P(TileKernels, Compile) {
  std::mt19937 random(GetParam());
  expect_all_compile({random_tiles(random, GetParam(), 12), random_steps(random)}, one_of(random, {75, 90}));
  expect_all_compile({random_tiles(random, GetParam(), 12), loop_steps(random)}, 90);
}

TEST(FusedRoute, TakesEverySmoothTileUpTo64) {
  for (int width = 1; width <= 64; ++width) {
    for (int height = 1; height <= 64; ++height) {
      if (largest_prime_factor(width * height) > 7) continue;
      EXPECT_TRUE(cuda::transform_piece({width, height}, width, 0).has_value()) << width << " x " << height;
    }
  }
}

TEST(FusedRoute, TakesEverySmoothSizeUpTo8192) {
  for (int size = 1; size <= 8192; ++size) {
    if (largest_prime_factor(size) > 7) continue;
    for (const int iq : {0, 1}) EXPECT_TRUE(cuda::transform_piece({.width = size, .iq = iq}, 0, 0).has_value()) << size;
  }
}

TEST(Compiler, ReportsItsLog) {
  EXPECT_THAT([] { cuda::compile("void f() { undeclared(); }", 90); },
              ::testing::ThrowsMessage<GpuError>(::testing::HasSubstr("undeclared")));
}

TEST(DiskCache, IsPrivateAndSurvivesWritersThatRace) {
  const std::filesystem::path folder = ::testing::TempDir() + "spectral-race-" + std::to_string(getpid());
  const auto churn = [&](char filler) {
    const cuda::DiskCache cache(folder);
    for (int round = 0; round < 200; ++round) {
      ASSERT_TRUE(cache.store("key", std::string(50000, filler)));
      const std::string found = cache.find("key").value_or("");
      ASSERT_TRUE(found == std::string(50000, 'a') || found == std::string(50000, 'b'));
    }
  };
  std::jthread other(churn, 'a');
  churn('b');
  other.join();
  EXPECT_EQ(std::filesystem::status(folder).permissions(), std::filesystem::perms::owner_all);
  std::filesystem::remove_all(folder);
}

TEST(DiskCache, ThatCannotBeWrittenOrIsDamagedGivesAWarningAndTheKernel) {
  const std::filesystem::path home = ::testing::TempDir() + "spectral-home-" + std::to_string(getpid());
  const auto warning_with = [](const std::filesystem::path& folder) {
    setenv("XDG_CACHE_HOME", folder.c_str(), 1);
    std::string warning;
    EXPECT_THAT(cuda::compile_cached("__global__ void f() {}", 90, warning), ::testing::StartsWith("\177ELF"));
    return warning;
  };
  EXPECT_THAT(warning_with("/proc/none"), ::testing::HasSubstr("not writable"));
  EXPECT_EQ(warning_with(home), "");
  std::filesystem::resize_file(std::filesystem::directory_iterator(home / "gst-cudaspectral")->path(), 100);
  EXPECT_THAT(warning_with(home), ::testing::HasSubstr("damaged"));
  EXPECT_EQ(warning_with(home), "");
  std::filesystem::remove_all(home);
}

TEST(DiskCache, ForgetsWhatIsDamagedAndShunsAnOpenFolder) {
  const std::filesystem::path folder = ::testing::TempDir() + "spectral-cache-" + std::to_string(getpid());
  const cuda::DiskCache cache(folder);
  const std::string value("co\nde\0!", 7);
  cache.store("key", value);
  EXPECT_EQ(cache.find("key"), value);
  EXPECT_EQ(cache.find("other"), std::nullopt);
  std::ofstream(std::filesystem::directory_iterator(folder)->path(), std::ios::app) << "x";
  EXPECT_EQ(cache.find("key"), std::nullopt);
  cache.store("key", value);
  std::filesystem::permissions(folder, std::filesystem::perms::all);
  EXPECT_EQ(cuda::DiskCache(folder).find("key"), std::nullopt);
  std::filesystem::remove_all(folder);
}

}  // namespace
}  // namespace spectral::test
