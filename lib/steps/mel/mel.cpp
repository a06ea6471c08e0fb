// The mel filter bank, as librosa or Kaldi makes it, and its cepstrum.
#include <algorithm>
#include <bit>

#include "core/geometry.h"
#include "core/mel_scale.h"
#include "steps/filter_bank/filter_bank.h"
#include "steps/mel/dct.h"

namespace spectral {
namespace {

constexpr int kMaxCoefficients = 1024;

Description describe_mel() {
  return {"mel",
          "Folds spectra into mel bands of their power",
          {bound(&Mel::bands, {.name = "bands", .help = "The number of mel bands", .range = {1, kMaxBands}}),
           bound(&Mel::min_frequency,
                 {.name = "min-frequency", .help = "Where the first band starts, but no lower than 0", .unit = "Hz"}),
           bound(&Mel::max_frequency,
                 {.name = "max-frequency", .help = "Where the last band ends; inf is half the rate", .unit = "Hz"}),
           bound(&Mel::scale,
                 {.name = "mel-scale",
                  .help = "The frequency warping",
                  .choices = {"MelScale",
                              {{"slaney", "Linear up to 1 kHz, and then logarithmic, as in librosa"},
                               {"htk", "2595 log10(1 + f / 700)"},
                               {"kaldi", "The same, with triangles that are straight in mels and not in Hz"}}}}),
           bound(&Mel::norm, {.name = "norm",
                              .help = "The height of the triangles",
                              .choices = {"MelNorm", {{"slaney", "Equal areas"}, {"none", "Tops of 1"}}}}),
           bound(&Mel::output, band_output_setting()), bound(&Mel::floor, band_floor_setting()),
           bound(&Mel::gain, band_gain_setting()),
           bound(&Mel::cepstrum,
                 {.name = "cepstrum",
                  .help = "So many MFCCs in place of the bands: of their logarithm, which is dB for output=power",
                  .range = {0, kMaxCoefficients}})}};
}

// Band n rises from corner n to corner n + 1, and falls to corner n + 2. In Hz.
double mel_corner(const Layout& bands, int index) {
  const double lowest = to_mel(bands.min_frequency, bands.mel_scale);
  const double spacing = (to_mel(bands.max_frequency, bands.mel_scale) - lowest) / (bands.bins + 1);
  return from_mel(lowest + index * spacing, bands.mel_scale);
}

Layout mel_bands_layout(const Mel& mel, const Layout& input) {
  require_signal_spectra("cudamel", input);
  require(!input.iq, "mel bands are of real signals: set iq=false on cudaframer");
  Layout layout = band_layout(input, Domain::mel, mel.bands, mel.output, mel.floor);
  layout.mel_scale = mel.scale;
  layout.min_frequency = std::max(0.0, mel.min_frequency - input.center_frequency);
  layout.max_frequency = mel.max_frequency == HUGE_VAL ? input.rate / 2.0 : mel.max_frequency - input.center_frequency;
  require(layout.min_frequency < std::min(layout.max_frequency, input.rate / 2.0), "min-frequency=", mel.min_frequency,
          " to max-frequency=", mel.max_frequency, " leaves no room for mel bands: the spectrum lies from ",
          input.center_frequency, " to ", input.center_frequency + input.rate / 2.0, " Hz");
  return layout;
}

Layout mel_layout(const Mel& mel, const Layout& input) {
  Layout layout = mel_bands_layout(mel, input);
  if (mel.cepstrum == 0) return layout;
  require(mel.cepstrum <= mel.bands, "cepstrum=", mel.cepstrum, " is more than bands=", mel.bands,
          ": use at most that");
  layout = band_layout(input, Domain::cepstrum, mel.cepstrum, Output::power, mel.floor);
  layout.row_type = ArrayType{ElementType::float32, {{"coefficient", mel.cepstrum}}};
  return layout;
}

// The orthonormal DCT-II, as a bank that takes the logarithms as they are.
Stage cepstrum_stage(const Mel& mel, Layout bands) {
  std::vector<BandWeights> cosines(mel.cepstrum);
  for (int order = 0; order < mel.cepstrum; ++order) {
    for (int band = 0; band < mel.bands; ++band) cosines[order].weights.push_back(dct_weight(order, band, mel.bands));
  }
  bands.output = Output::power;
  return band_sum_stage(bands, cosines, Output::power, mel.floor, 1);
}

Lowering lower_mel(const Mel& mel, const Layout& input, const Layout& /*output*/) {
  const Layout output = mel_bands_layout(mel, input);
  const auto warped = [&](double hz) { return mel.scale == MelScale::kaldi ? to_mel(hz, mel.scale) : hz; };
  const double hz_per_bin = static_cast<double>(input.rate) / input.x.fft_size;
  const auto kept = [&](double bin) {
    return static_cast<int>(std::clamp<double>(bin - input.first_bin, 0, input.bins - 1));
  };
  std::vector<BandWeights> bands;
  for (int number = 0; number < mel.bands; ++number) {
    const double left = mel_corner(output, number);
    const double top = mel_corner(output, number + 1);
    const double right = mel_corner(output, number + 2);
    BandWeights& band = bands.emplace_back(BandWeights{kept(std::floor(left / hz_per_bin) + 1)});
    for (int bin = band.first; bin <= kept(std::ceil(right / hz_per_bin) - 1); ++bin) {
      const double at = warped(bin_hz(input, bin));
      const double weight = std::max(0.0, std::min((at - warped(left)) / (warped(top) - warped(left)),
                                                   (warped(right) - at) / (warped(right) - warped(top))));
      band.weights.push_back(static_cast<float>(weight * (mel.norm == MelNorm::slaney ? 2 / (right - left) : 1)));
    }
  }
  const Output unit = mel.cepstrum > 0 && mel.output == Output::power ? Output::db : mel.output;
  Lowering lowering{{band_sum_stage(input, bands, unit, mel.floor, mel.gain)}};
  if (mel.cepstrum > 0) lowering.stages.push_back(cepstrum_stage(mel, output));
  return lowering;
}

// About bands that have no bin of `input` between their outer corners.
std::string advise_on_mel(const Mel& mel, const Layout& input, const Layout& /*output*/) {
  const Layout output = mel_bands_layout(mel, input);
  const double hz_per_bin = static_cast<double>(input.rate) / input.x.fft_size;
  const double first_hz = bin_hz(input, 0);
  const double last_hz = bin_hz(input, input.bins - 1);
  int outside = 0;
  int between = 0;
  for (int band = 0; band < mel.bands; ++band) {
    const double left = mel_corner(output, band);
    const double right = mel_corner(output, band + 2);
    if (right <= first_hz || left >= last_hz) {
      ++outside;
    } else if ((std::floor(left / hz_per_bin) + 1) * hz_per_bin >= right) {
      ++between;
    }
  }
  if (outside + between == 0) return "";
  std::string warning = text(outside + between, " of ", mel.bands, " mel bands are empty");
  if (between > 0) {
    // The first band is the narrowest, and one that is wider than the bins' spacing holds a bin.
    const double points = std::min(input.rate / (mel_corner(output, 2) - mel_corner(output, 0)) + 1, 0x1p24);
    const auto mels_up_to = [&](double hz) { return to_mel(hz, mel.scale) - to_mel(output.min_frequency, mel.scale); };
    const double bands =
        std::ceil(2 * mels_up_to(output.max_frequency) / mels_up_to(output.min_frequency + hz_per_bin)) - 2;
    warning += text(". ", between, " of them lie between two bins: raise fft-size on cudaframer from ",
                    input.x.fft_size, " to ", std::bit_ceil(static_cast<unsigned>(points)),
                    bands >= 1 ? text(", or use fewer bands, such as bands=", bands) : "");
  }
  if (outside > 0) {
    warning +=
        text(". ", outside, " of them lie outside the input's bins: keep min-frequency and max-frequency within ",
             input.center_frequency + first_hz, " to ", input.center_frequency + last_hz, " Hz");
  }
  return warning;
}

}  // namespace

template <>
const StepDefinition<Mel>& step_definition() {
  static const auto& definition = *new StepDefinition<Mel>{
      .description = describe_mel(), .layout = mel_layout, .lower = lower_mel, .advice = advise_on_mel};
  return definition;
}

}  // namespace spectral
