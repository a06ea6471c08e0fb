#include "lib/kernel_kinds.h"

#include <algorithm>
#include <utility>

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

void PrintTo(const KernelKind& kind, std::ostream* stream) { *stream << kind.name; }

}  // namespace spectral::test
