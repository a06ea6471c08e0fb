#include "steps/correlate/correlate.h"

#include "spectral/require.h"
#include "steps/fft/fft.h"

namespace spectral {

Layout step_layout(const Correlate& correlate, const Layout& input) {
  require_complex_spectra("a correlation", input);
  Layout layout = input;
  layout.domain = Domain::correlation;
  layout.weighting = correlate.weighting;
  layout.output = input.iq ? Output::complex : Output::magnitude;
  layout.scaling = Scaling::none;
  layout.first_bin = 0;
  layout.bins = input.x.fft_size;
  if (correlate.reference == Reference::channel) {
    std::vector<int>& components = layout.grids[0].components;
    require(layout.grids.size() == 1 && components.size() > 1,
            "reference=channel needs two or more channels, or components of one size: take more, or use "
            "reference=previous");
    components.erase(components.begin());
  }
  if (correlate.reference == Reference::pair && input.dimensions == 1) {
    require(input.x.step < 1 << 29, "reference=pair needs a hop-size under ", 1 << 29);
    layout.x.origin += input.x.step;
    layout.x.step *= 2;
  }
  return layout;
}

CrossSource cross_source(const Correlate& correlate, const Layout& input) {
  const BinStage bins = describe_bins(input);
  const float ratio = bins.values.gain / bins.values.self_conjugate_gain;
  const auto together =
      correlate.reference == Reference::channel ? std::ssize(input.grids[0].components) : input.rows_per_frame();
  return {{bins.shape, input.dimensions, static_cast<int>(together), correlate.reference, correlate.weighting},
          ratio * ratio};
}

}  // namespace spectral
