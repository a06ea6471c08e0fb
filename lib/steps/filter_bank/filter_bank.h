// What the steps that fold bins into bands have in common: mel, max_pool and any other bank.
#pragma once

#include "core/definition.h"
#include "steps/filter_bank/band_rules.h"

namespace spectral {

// One band: `weights` for the input's bins from `first` on. It may have none.
struct BandWeights {
  int first = 0;
  std::vector<float> weights{};
};

// Throws unless `input` holds spectra of a signal, whose power is known. `element` names who asks.
void require_signal_spectra(const char* element, const Layout& input);

// The frequency of one of the input's bins, without its centre frequency.
double bin_hz(const Layout& input, int bin);

// The settings `output`, `floor` and `gain`, without their members.
Setting band_output_setting();
Setting band_floor_setting();
Setting band_gain_setting();

// `input` with `bands` sums in place of its bins.
Layout band_layout(const Layout& input, Domain domain, int bands, Output output, double floor);

// Weighted sums of the power of `input`, times `gain`, in the unit `output`.
Stage band_sum_stage(const Layout& input, const std::vector<BandWeights>& bands, Output output, double floor,
                     double gain);
// In dB, the highest power in each range, times `gain`.
Stage band_maximum_stage(const Layout& input, const std::vector<MaxPool::Range>& ranges, double gain);

namespace cpu {
std::unique_ptr<Kernel> make_kernel(const BandShape& shape);
}

}  // namespace spectral
