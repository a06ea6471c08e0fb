#pragma once

#include <spectral/choices.h>

#include <limits>
#include <string>
#include <vector>

namespace spectral {

enum class Bank { third_octave, octave, chroma, file };
enum class FrequencyWeighting { none, a, c };

// Spectra to weighted sums of their power.
struct Bands {
  Bank bank = Bank::third_octave;
  std::string location{};                     // For Bank::file: a .npy file of (bands, bins),
  std::vector<std::vector<float>> weights{};  // or its rows.
  double min_frequency = -std::numeric_limits<double>::infinity();
  double max_frequency = std::numeric_limits<double>::infinity();
  FrequencyWeighting frequency_weighting = FrequencyWeighting::none;
  Output output = Output::power;
  double floor = 1e-10;
  double gain = 1;

  bool operator==(const Bands&) const = default;
};

}  // namespace spectral
