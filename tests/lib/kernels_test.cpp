// The GPU's kernels, as far as that needs no GPU.
#include <elf.h>
#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <set>
#include <thread>

#include "core/geometry.h"
#include "core/lower.h"
#include "core/steps.h"
#include "cuda/chain_source.h"
#include "cuda/compiler.h"
#include "cuda/disk_cache.h"
#include "drawing/painter.h"
#include "lib/kernel_kinds.h"
#include "steps/average/average.h"
#include "steps/convolve/convolve.h"
#include "steps/fft/fft.h"
#include "steps/filter/filter.h"
#include "steps/filter/tile_passes.h"
#include "steps/frames/frames.h"
#include "steps/overlap_add/overlap_add.h"
#include "steps/tiles/tiles.h"
#include "support/backends.h"
#include "support/pictures.h"
#include "support/signals.h"

namespace spectral::test {
namespace {

constexpr int kTuringSharedBytes = 64 << 10;
constexpr int kHopperSharedBytes = 227 << 10;

Program program_of(const Recipe& recipe) { return lower(CheckedRecipe(recipe)).programs.front(); }

std::optional<cuda::KernelSource> fused_kernel(const Program& program, int shared_bytes) {
  const auto fused = cuda::fused_source(program, shared_bytes);
  return fused.index() == 0 ? std::optional(std::get<cuda::FusedSource>(fused).kernel) : std::nullopt;
}

// Every kernel that `program` takes.
std::vector<cuda::KernelSource> kernels_of(const Program& program) {
  std::vector<cuda::KernelSource> kernels;
  if (const auto fused = fused_kernel(program, kTuringSharedBytes)) return {*fused};
  for (const cuda::ChainLink& link : cuda::chain_source(program, kTuringSharedBytes).links) {
    if (const auto* kernel = std::get_if<cuda::KernelSource>(&link.work)) kernels.push_back(*kernel);
  }
  return kernels;
}

std::vector<cuda::KernelSource> kernels_of(const Recipe& recipe) {
  std::vector<cuda::KernelSource> kernels = kernels_of(program_of(recipe));
  if (const auto* average = std::get_if<Average>(&recipe.steps.back())) {
    kernels.push_back(cuda::pass_source(join_code(fold_shape(*average, CheckedRecipe(recipe).layouts.rbegin()[1]))));
    if (average->mode == AverageMode::exponential) kernels.push_back(cuda::pass_source(finish_code()));
  }
  return kernels;
}

cuda::KernelSource overlap_add_kernel(const Recipe& recipe, int batched = 0) {
  if (const auto* frames = std::get_if<Frames>(&recipe.source)) {
    const FrameShape shape = frame_source(*frames).shape;
    return cuda::pass_source(overlap_add_code(SignalSumShape{.frames = shape, .span = shape.size, .batched = batched}));
  }
  const TileShape tiles = tile_sources(std::get<Tiles>(recipe.source)).front().shape;
  return cuda::pass_source(overlap_add_code(
      PictureSumShape{tiles.word, tiles.x, tiles.y, tiles.remove_mean, tiles.mixed > 1, 1, {{0, 12}}}));
}

// What a kernel's own declarations take, by its machine code.
int static_shared_bytes(const std::string& cubin) {
  const auto& header = *reinterpret_cast<const Elf64_Ehdr*>(cubin.data());
  const std::span sections(reinterpret_cast<const Elf64_Shdr*>(&cubin[header.e_shoff]), header.e_shnum);
  for (const Elf64_Shdr& section : sections) {
    const std::string_view name = &cubin[sections[header.e_shstrndx].sh_offset + section.sh_name];
    if (name == ".nv.shared.spectral_kernel") return static_cast<int>(section.sh_size);
  }
  return 0;
}

// Up to Turing, which has the least shared memory, it must also fit.
void expect_compiles(const cuda::KernelSource& source, int capability) {
  static std::set<std::pair<std::string, int>> done;
  if (!done.emplace(source.text, capability).second) return;
  SCOPED_TRACE(source.text);
  const std::string cubin = cuda::compile(source.text, capability);
  ASSERT_THAT(cubin, ::testing::StartsWith(ELFMAG));
  if (capability > 75) return;
  EXPECT_LE(static_shared_bytes(cubin) + source.shared_bytes, kTuringSharedBytes);
  if (source.shared_bytes > 0) {
    EXPECT_LE(static_shared_bytes(cubin), cuda::kStaticSharedBytes);
  }
}

void expect_all_compile(const Recipe& recipe, int capability) {
  for (const cuda::KernelSource& source : kernels_of(recipe)) expect_compiles(source, capability);
}

void expect_loop_compiles(const Recipe& recipe) {
  expect_all_compile(recipe, 90);
  expect_all_compile({Rows{layout_of({recipe.source, {recipe.steps[0]}})}, {recipe.steps[1], Ifft{}}}, 90);
  for (const int batched : {0, 1}) expect_compiles(overlap_add_kernel(recipe, batched), 90);
}

int oldest_capability() { return std::max(cuda::kOldestCapability, std::ranges::min(cuda::compiler().capabilities)); }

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
  std::mt19937 random(GetParam() + variants().front().seed);
  expect_all_compile({random_frames(random, GetParam()), random_steps(random)}, one_of(random, {75, 90}));
  expect_loop_compiles({random_frames(random, GetParam()), loop_steps(random)});
}

class KernelKinds : public ::testing::TestWithParam<KernelKind> {};

INSTANTIATE_TEST_SUITE_P(, KernelKinds, ::testing::ValuesIn(kernel_kinds()), ::testing::PrintToStringParamName());

TEST_P(KernelKinds, CompileForTheOldestGpu) {
  for (const Recipe& recipe : GetParam().recipes) expect_all_compile(recipe, oldest_capability());
  if (GetParam().is_loop()) expect_compiles(overlap_add_kernel(GetParam().recipes[0]), oldest_capability());
}

// So that a new step cannot be left out.
TEST(KindsOfKernel, TakeEverySourceAndStepFusedAndInAChain) {
  std::set<std::pair<std::size_t, bool>> sources;
  std::set<std::pair<std::size_t, bool>> steps;
  for (const KernelKind& kind : kernel_kinds()) {
    for (const Recipe& recipe : kind.recipes) {
      const bool is_fused = fused_kernel(program_of(recipe), kHopperSharedBytes).has_value();
      sources.emplace(recipe.source.index(), is_fused);
      for (const Step& step : recipe.steps) steps.emplace(step.index(), is_fused);
      // These have passes and no stages.
      if (kind.is_loop()) steps.insert({{Step(OverlapAdd{}).index(), is_fused}, {Step(Convolve{}).index(), is_fused}});
    }
  }
  for (const RoutineKind& kind : routine_kinds()) {
    const Step& step = kind.recipe.steps[0];
    if (reads_pictures(step)) steps.insert({{step.index(), false}, {step.index(), true}});
  }
  EXPECT_EQ(sources.size(), 2 * std::variant_size_v<Source>);
  EXPECT_EQ(steps.size(), 2 * std::variant_size_v<Step>);
}

TEST(KindsOfKernel, TakeEveryTransform) {
  std::string sources;
  for (const KernelKind& kind : kernel_kinds()) {
    for (const cuda::KernelSource& kernel : kernels_of(program_of(kind.recipes[0]))) sources += kernel.text;
  }
  for (const char* name :
       {"RowFft<", "TileFft<", "MatrixFft<", "MatrixColumns<", "MatrixLaterColumns<", "MatrixLines<"})
    EXPECT_NE(sources.find(name), std::string::npos) << name;
}

TEST(ValuesForEachFrame, Compile) {
  for (const Source& source :
       {Source(Frames{.frame_size = 400}), Source(Frames{.frame_size = 64}), Source(Tiles{.picture = gray(64, 64)})}) {
    for (const Step& last : {Step(Ifft{}), Step(Peaks{})}) {
      Program program = program_of({source, {Fft{}, Filter{}, last}});
      for (Stage& stage : program.stages) stage.is_per_frame = stage.values_for != nullptr;
      for (const cuda::KernelSource& kernel : kernels_of(program)) expect_compiles(kernel, oldest_capability());
    }
  }
}

TEST(Painting, Compiles) {
  for (const PixelWord word : {PixelWord::u8, PixelWord::u16}) {
    for (const PassCode& code : paint_code(word)) expect_compiles(cuda::pass_source(code), oldest_capability());
  }
}

TEST(PassesOfAccumulators, Compile) {
  std::vector<PassCode> all{tracking_code()};
  for (const auto& codes : {median_code(), convolution_code()}) all.insert(all.end(), codes.begin(), codes.end());
  for (const PassCode& code : all) expect_compiles(cuda::pass_source(code), oldest_capability());
}

class Routines : public ::testing::TestWithParam<RoutineKind> {};

INSTANTIATE_TEST_SUITE_P(, Routines, ::testing::ValuesIn(routine_kinds()), ::testing::PrintToStringParamName());

TEST_P(Routines, CompileForTheOldestGpu) {
  const Recipe& recipe = GetParam().recipe;
  const auto& tiles = std::get<Tiles>(recipe.source);
  PassRunner on(nullptr, 1);
  if (reads_pictures(recipe.steps[0])) {
    // Some passes are loaded only for a picture with neighbours.
    const Component size = tiles.picture.components[0];
    Bytes pixels(std::size_t{2} * size.width * size.height);
    Floats result(pixels.size());
    make_routine(recipe.steps[0], tiles, on)
        ->run({{{{pixels.data(), size.width}}}, 2, std::ssize(pixels) / 2}, reinterpret_cast<Byte*>(result.data()));
  } else {
    const TilePasses passes(-1, layout_of({tiles, {Fft{}}}), on);
  }
  ASSERT_FALSE(on.codes().empty());
  for (const PassCode& code : on.codes()) expect_compiles(cuda::pass_source(code), oldest_capability());
}

TEST(CountedRows, Compile) {
  const Rows counted{layout_of({Frames{.frame_size = 400}, {Fft{}, Average{}}})};
  expect_all_compile({counted, {Peaks{}}}, oldest_capability());
}

TEST(Answers, Compile) {
  const Frames speech{.signal = {.rate = 16000}, .frame_size = 400};
  expect_all_compile({speech, {Fft{}, Mel{.output = Output::log10}, Average{AverageMode::exponential}}}, 90);
  expect_all_compile({speech, {Fft{.output = Output::db}, MaxPool{{{0, 3}}}}}, 75);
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
  std::mt19937 random(GetParam() + variants().front().seed);
  expect_all_compile({random_tiles(random, GetParam(), 12), random_steps(random)}, one_of(random, {75, 90}));
  expect_loop_compiles({random_tiles(random, GetParam(), 12), loop_steps(random)});
}

TEST(OneKernel, TakesKaldisFeaturesAndAPitchAtAnyUsualRate) {
  const Frames kaldi{
      .signal = {.rate = 16000}, .frame_size = 400, .fft_size = 512, .remove_mean = true, .pre_emphasis = 0.97};
  EXPECT_TRUE(
      fused_kernel(program_of({kaldi, {Fft{}, Mel{.scale = MelScale::kaldi, .cepstrum = 13}}}), kTuringSharedBytes));
  for (const int rate : {8000, 44100, 192000})
    EXPECT_TRUE(fused_kernel(program_of({frames_for(Pitch{}, {.rate = rate}), {Pitch{}}}), kHopperSharedBytes)) << rate;
}

TEST(OneKernel, TakesEverySmoothTileUpTo64) {
  for (int width = 1; width <= 64; ++width) {
    for (int height = 1; height <= 64; ++height) {
      if (largest_prime_factor(width * height) > 7) continue;
      EXPECT_TRUE(transform_code({width, height}, {width, 0, kTuringSharedBytes}).has_value())
          << width << " x " << height;
    }
  }
}

TEST(OneKernel, TakesEverySmoothSizeUpTo8192) {
  for (int size = 1; size <= 8192; ++size) {
    if (largest_prime_factor(size) > 7) continue;
    for (const int iq : {0, 1})
      EXPECT_TRUE(transform_code({.width = size, .iq = iq}, {0, 0, 1 << 20}).has_value()) << size;
  }
}

// Whether the run that needs the most shared memory is one kernel.
bool fuses(const Source& source, int shared_bytes) {
  const Peaks most{.max_peaks = kMaxPeaks};
  return fused_kernel(program_of({source, {Fft{}, most}}), shared_bytes).has_value() &&
         fused_kernel(program_of({Rows{layout_of({source, {Fft{}}})}, {Correlate{}, most}}), shared_bytes).has_value();
}

Frames iq_frames(int size) { return {.signal = {.channels = 2}, .frame_size = size, .iq = true}; }

// As the manual says.
TEST(OneKernel, TakesTheSizesOfEachGpu) {
  struct Limits {
    int shared_bytes, any_size, smooth_size, side;
  };
  std::mt19937 random(variants().front().seed);
  for (const Limits& most :
       {Limits{kTuringSharedBytes, 3072, 6144, 80}, Limits{kHopperSharedBytes, 8192, 14400, 128}}) {
    for (int trial = 0; trial < 12; ++trial) {
      const int size = trial == 0 ? most.any_size - 1 : between(random, 1, most.any_size);
      EXPECT_TRUE(fuses(iq_frames(size), most.shared_bytes) && fuses(Frames{.frame_size = size}, most.shared_bytes))
          << size;
      const auto side = [&] { return trial == 0 ? most.side : between(random, 2, most.side); };
      const Tiles tiles{gray(128, 128), side(), side()};
      if (largest_prime_factor(tiles.tile_width * tiles.tile_height) > 31) continue;
      EXPECT_TRUE(fuses(tiles, most.shared_bytes)) << tiles.tile_width << " x " << tiles.tile_height;
    }
    for (int size = most.any_size; size <= most.smooth_size; ++size) {
      if (largest_prime_factor(size) > 7) continue;
      EXPECT_TRUE(fuses(iq_frames(size), most.shared_bytes) && fuses(Frames{.frame_size = 2 * size}, most.shared_bytes))
          << size;
    }
  }
  EXPECT_TRUE(fuses(iq_frames(16384), kHopperSharedBytes) && fuses(Frames{.frame_size = 32768}, kHopperSharedBytes));
}

TEST(OwnKernels, TakeEveryFrameAndEveryTileUpTo3072ASide) {
  std::mt19937 random(variants().front().seed);
  for (int trial = 0; trial < 10; ++trial) {
    const int size = (1 << 24 >> trial) - between(random, 0, 9);
    for (const TransformShape& shape :
         {TransformShape{.width = size, .iq = trial % 2}, {between(random, 100, 3072), between(random, 100, 3072)}}) {
      EXPECT_FALSE(transform_stage(shape).transform->split(kTuringSharedBytes - cuda::kStaticSharedBytes).empty())
          << shape.width << " x " << shape.height;
    }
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

TEST(DiskCache, ThatOthersFillAtTheSameTimeIsNotCalledDamaged) {
  const std::filesystem::path home = ::testing::TempDir() + "spectral-shared-" + std::to_string(getpid());
  setenv("XDG_CACHE_HOME", home.c_str(), 1);
  std::vector<std::string> warnings(4);
  std::vector<std::jthread> compilers;
  compilers.reserve(warnings.size());
  for (std::string& warning : warnings)
    compilers.emplace_back([&warning] { cuda::compile_cached("__global__ void f() {}", 90, warning); });
  compilers.clear();
  EXPECT_THAT(warnings, ::testing::Each(""));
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
