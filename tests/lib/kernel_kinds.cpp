#include "lib/kernel_kinds.h"

#include <algorithm>
#include <utility>

#include "files/table.h"
#include "support/pictures.h"

namespace spectral::test {
namespace {

struct NamedSource {
  std::string name;
  Source source;
  std::vector<std::string> only{};  // The steps for a source that differs from the others only in its transform.
};

struct NamedSteps {
  std::string name;
  std::vector<Step> first;
  std::vector<Step> second;
};

std::vector<NamedSteps> steps_for(const Source& source) {
  std::vector<NamedSteps> all{
      {"db", {Fft{.output = Output::db}}},
      {"peaks", {Fft{}, Peaks{.max_peaks = 3}}},
      {"average", {Fft{}, Average{AverageMode::max}}},
      {"loop", {Fft{}, Filter{.min_frequency = 0.1}, Ifft{}}},
      {"inverse", {Fft{}}, {Filter{FilterMode::wiener}, Ifft{}}},
      {"peak", {Fft{}, Peaks{}}},
      {"delay", {Fft{}}, {Correlate{.weighting = Weighting::phase}, Peaks{.max_peaks = 2}}},
      {"correlation", {Fft{}}, {Correlate{}, Average{}}},
      {"upsampled",
       {Fft{}},
       {Correlate{.weighting = Weighting::phase, .regularization = 1},
        Peaks{.max_peaks = 2, .interpolation = Interpolation::dft, .ratio = true}}},
  };
  const auto* frames = std::get_if<Frames>(&source);
  if (frames == nullptr) return all;
  all.push_back({"pool", {Fft{}, MaxPool{{{0, 3}, {3, 9}}}}});
  all.push_back({"snr", {Fft{}, Peaks{.max_peaks = 2, .snr = 3}}});
  if (frames->iq) all.push_back({"cross", {Fft{}}, {Correlate{.output = CorrelateOutput::cross_spectrum}}});
  if (!frames->iq) all.push_back({"mel", {Fft{}, Mel{.bands = 8, .cepstrum = 5}, Average{AverageMode::exponential}}});
  if (!frames->iq) all.push_back({"chroma", {Fft{}, Bands{Bank::chroma}, MaxPool{{{0, 5}, {5, 7}}}}});
  return all;
}

}  // namespace

bool KernelKind::is_loop() const { return std::holds_alternative<Ifft>(recipes.back().steps.back()); }

std::vector<KernelKind> kernel_kinds() {
  const Signal stereo{.channels = 2, .rate = 16000};
  const Signal integers{.format = SampleFormat::s16, .rate = 16000};
  const auto tiles = [](int width, int height, int tile_width, int tile_height) {
    return Tiles{.picture = gray(width, height, PixelWord::f32),
                 .tile_width = tile_width,
                 .tile_height = tile_height,
                 .overlap = 0.5,
                 .remove_mean = true};
  };
  const NamedSource sources[] = {
      {"short_frames", Frames{.signal = integers, .frame_size = 80, .remove_mean = true}},
      {"long_frames", Frames{.signal = stereo, .frame_size = 2048, .iq = true}},
      {"split_frames", Frames{.signal = integers, .frame_size = 65536, .remove_mean = true}},
      {"tiles", tiles(64, 48, 12, 12)},
      {"split_tiles", tiles(384, 288, 256, 288)},
      {"emphasized_frames",
       Frames{.signal = integers, .frame_size = 80, .remove_mean = true, .pre_emphasis = 0.5},
       {"mel"}},
      {"chirped_frames", Frames{.signal = stereo, .frame_size = 134, .remove_mean = true}, {"db"}},
      {"folded_frames", Frames{.signal = integers, .frame_size = 243}, {"loop", "chroma"}},
      {"block_frames", Frames{.signal = integers, .frame_size = 8192}, {"mel"}},
      {"thrice_split_frames", Frames{.signal = integers, .frame_size = 371293, .overlap = 0}, {"db"}},
      {"convolved_frames", Frames{.signal = integers, .frame_size = 20011}, {"db"}},
      {"block_tiles", tiles(64, 72, 31, 31), {"peaks", "delay"}},
      {"cufft_tiles", tiles(10243, 3, 10243, 2), {"loop"}},
  };
  std::vector<KernelKind> kinds;
  for (const auto& [name, source, only] : sources) {
    for (const NamedSteps& steps : steps_for(source)) {
      if (!only.empty() && std::ranges::count(only, steps.name) == 0) continue;
      KernelKind kind{name + "_" + steps.name, {{source, steps.first}}};
      if (!steps.second.empty()) kind.recipes.push_back({Rows{layout_of(kind.recipes[0])}, steps.second});
      kinds.push_back(std::move(kind));
    }
  }
  for (const auto& [name, lowest] : {std::pair{"short_pitch", 100}, {"split_pitch", 1}}) {
    const Pitch pitch{.min_frequency = 1.0 * lowest, .hop_size = 40000 / lowest};
    kinds.push_back({name, {{frames_for(pitch, integers), {pitch}}}});
  }
  return kinds;
}

std::vector<RoutineKind> routine_kinds() {
  const Picture picture = gray(301, 83);
  const auto alone = [&](const char* name, const Step& step) {
    return RoutineKind{name, {tiles_for(step, picture), {step}}};
  };
  const auto mask = std::make_shared<spectral::Table>(spectral::Table{std::vector<std::complex<float>>(301 * 83), 301});
  std::fill_n(mask->values.begin(), 301 * 20, 1);
  const Picture floats{.word = PixelWord::f32, .components = {{301, 83, 4}}};
  return {alone("denoise", Denoise{}),
          {"denoise_floats", {tiles_for(Denoise{}, floats), {Denoise{.depth = 1}}}},
          alone("register", Register{.output = RegisterOutput::picture}),
          alone("piv", Piv{.reference = Reference::previous, .mask = mask}),
          {"tile_wiener",
           {Tiles{.picture = picture,
                  .tile_width = 16,
                  .overlap = 0.5,
                  .window = {WindowKind::sine},
                  .edges = Edges::reflect},
            {Fft{}, Filter{.mode = FilterMode::wiener, .sigma = -1, .depth = 5}, Ifft{}, OverlapAdd{}}}},
          {"tile_fir",
           {Tiles{.picture = picture, .step_x = 30, .step_y = 31, .edges = Edges::reflect},
            {Fft{}, Filter{.mode = FilterMode::fir, .taps = {{0.1131F, 0.2017F, 0.0973F}, {0, 0.3119F, 0.1907F}}},
             Ifft{}, OverlapAdd{}}}}};
}

void PrintTo(const RoutineKind& kind, std::ostream* stream) { *stream << kind.name; }

void PrintTo(const KernelKind& kind, std::ostream* stream) { *stream << kind.name; }

}  // namespace spectral::test
