#include "lib/kernel_kinds.h"

#include <utility>

#include "support/pictures.h"

namespace spectral::test {
namespace {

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
      {"delay", {Fft{}}, {Correlate{.weighting = Weighting::phase}, Peaks{.max_peaks = 2}}},
      {"correlation", {Fft{}}, {Correlate{}, Average{}}},
  };
  const auto* frames = std::get_if<Frames>(&source);
  if (frames == nullptr) return all;
  all.push_back({"pool", {Fft{}, MaxPool{{{0, 3}, {3, 9}}}}});
  if (!frames->iq) all.push_back({"mel", {Fft{}, Mel{.bands = 8}, Average{AverageMode::exponential}}});
  if (!frames->iq) all.push_back({"chroma", {Fft{}, Bands{Bank::chroma}, MaxPool{{{0, 5}, {5, 7}}}}});
  return all;
}

}  // namespace

bool KernelKind::is_loop() const { return std::holds_alternative<Ifft>(recipes.back().steps.back()); }

std::vector<KernelKind> kernel_kinds() {
  const Signal stereo{.channels = 2, .rate = 16000};
  const Signal integers{.format = SampleFormat::s16, .rate = 16000};
  const std::pair<std::string, Source> sources[] = {
      {"short_frames", Frames{.signal = integers, .frame_size = 80, .remove_mean = true}},
      {"long_frames", Frames{.signal = stereo, .frame_size = 2048, .iq = true}},
      {"short_cufft_frames", Frames{.signal = stereo, .frame_size = 68, .remove_mean = true}},
      {"long_cufft_frames", Frames{.signal = integers, .frame_size = 8209}},
      {"tiles", Tiles{.picture = gray(64, 48, PixelWord::f32), .tile_width = 12, .overlap = 0.5, .remove_mean = true}},
      {"cufft_tiles",
       Tiles{.picture = gray(64, 72, PixelWord::f32), .tile_width = 31, .overlap = 0.5, .remove_mean = true}},
  };
  std::vector<KernelKind> kinds;
  for (const auto& [name, source] : sources) {
    for (const NamedSteps& steps : steps_for(source)) {
      KernelKind kind{name + "_" + steps.name, {{source, steps.first}}};
      if (!steps.second.empty()) kind.recipes.push_back({Rows{layout_of(kind.recipes[0])}, steps.second});
      kinds.push_back(std::move(kind));
    }
  }
  return kinds;
}

void PrintTo(const KernelKind& kind, std::ostream* stream) { *stream << kind.name; }

}  // namespace spectral::test
