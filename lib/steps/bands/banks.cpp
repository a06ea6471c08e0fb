#include "steps/bands/banks.h"

#include <algorithm>
#include <numeric>

namespace spectral {
namespace {

// IEC 61260-1 has bands at powers of ten from 1 kHz: ten thirds make a decade.
double decades_per_band(Bank bank) { return bank == Bank::octave ? 0.3 : 0.1; }

// Where a bin of a real spectrum starts. The first and the last of the whole spectrum may be half as wide.
double bin_edge(const Layout& input, int bin) {
  return input.center_frequency +
         std::clamp(bin_hz(input, bin) - 0.5 * input.rate / input.x.fft_size, 0.0, input.rate / 2.0);
}

// The magnitude of the analogue filters of IEC 61672-1, but for a constant factor.
double weighting_response(FrequencyWeighting weighting, double hz) {
  const auto high_pass = [hz](double pole) { return std::abs(hz) / std::hypot(hz, pole); };
  constexpr double kTopPole = 12194.217;
  const double c = std::pow(high_pass(20.598997) * kTopPole / std::hypot(hz, kTopPole), 2);
  return weighting == FrequencyWeighting::c ? c : c * high_pass(107.65265) * high_pass(737.86223);
}

}  // namespace

double half_band(Bank bank) { return std::pow(10, decades_per_band(bank) / 2); }

std::vector<double> octave_centres(const Bands& bands, const Layout& input) {
  // The nominal centres, such as 31.5 Hz, are this near the exact ones.
  constexpr double kNominal = 1.02;
  const double lowest = bands.min_frequency == -HUGE_VAL ? 20 : bands.min_frequency;
  const double half = half_band(bands.bank);
  std::vector<double> centres;
  // These reach past both ends of any spectrum.
  for (int number = -140; number <= 120; ++number) {
    const double centre = 1000 * std::pow(10, number * decades_per_band(bands.bank));
    if (centre * kNominal >= lowest && centre <= bands.max_frequency * kNominal &&
        centre / half >= bin_edge(input, 0) && centre * half <= bin_edge(input, input.bins))
      centres.push_back(centre);
  }
  return centres;
}

BandWeights octave_weights(double centre, Bank bank, const Layout& input) {
  const double low = centre / half_band(bank);
  const double high = centre * half_band(bank);
  const double place = (low - input.center_frequency) * input.x.fft_size / input.rate - input.first_bin;
  BandWeights band{static_cast<int>(std::clamp(place, 0.0, input.bins - 1.0))};
  for (int bin = band.first; bin < input.bins && bin_edge(input, bin) < high; ++bin) {
    const double left = bin_edge(input, bin);
    const double right = bin_edge(input, bin + 1);
    band.weights.push_back(
        static_cast<float>(std::max(0.0, std::min(right, high) - std::max(left, low)) / (right - left)));
  }
  return band;
}

// Each bin is a Gaussian over the pitch classes, as wide as the bin but at least a semitone, with a norm of 1. A second
// Gaussian, two octaves wide, favours the bins near 880 Hz.
std::vector<BandWeights> chroma_weights(const Layout& input) {
  const double spacing = 1.0 * input.rate / input.x.fft_size;
  // In semitones above the A at 27.5 Hz. DC lies an octave and a half under the next bin.
  const auto pitch_of = [&](double hz) {
    return hz > 0 ? 12 * std::log2(hz / 27.5) : 12 * std::log2(spacing / 27.5) - 18;
  };
  std::vector<BandWeights> bands(kPitchClasses);
  for (int bin = 0; bin < input.bins; ++bin) {
    const double hz = input.center_frequency + bin_hz(input, bin);
    const double pitch = pitch_of(hz);
    const double width = std::max(1.0, pitch_of(hz + spacing) - pitch);
    std::array<double, kPitchClasses> shares{};
    for (int semitones = 3; double& share : shares)
      share = std::exp(-2 * std::pow(std::remainder(pitch - semitones++, 12) / width, 2));
    const double norm = std::sqrt(std::inner_product(shares.begin(), shares.end(), shares.begin(), 0.0));
    const double gain = std::exp(-std::pow(pitch / 12 - 5, 2) / 8) / norm;
    for (int note = 0; note < kPitchClasses; ++note)
      bands[note].weights.push_back(static_cast<float>(gain * shares.at(note)));
  }
  return bands;
}

double weighting_gain(FrequencyWeighting weighting, double hz) {
  if (weighting == FrequencyWeighting::none) return 1;
  return std::pow(weighting_response(weighting, hz) / weighting_response(weighting, 1000), 2);
}

}  // namespace spectral
