// The weights of each kind of bank. Frequencies here include the input's centre frequency.
#pragma once

#include "steps/filter_bank/filter_bank.h"

namespace spectral {

constexpr int kPitchClasses = 12;

// The exact centres of the octave or third-octave bands that `bands` asks for and the input's bins cover.
std::vector<double> octave_centres(const Bands& bands, const Layout& input);
// A band's upper edge over its centre.
double half_band(Bank bank);
// Each bin's power is spread evenly over its width, so a bin on an edge is shared.
BandWeights octave_weights(double centre, Bank bank, const Layout& input);

// From C upward.
std::vector<BandWeights> chroma_weights(const Layout& input);

// The factor on power.
double weighting_gain(FrequencyWeighting weighting, double hz);

}  // namespace spectral
