#include "steps/inverse/inverse.h"

#include "steps/fft/fft.h"

namespace spectral {

Layout step_layout(const Ifft& /*ifft*/, const Layout& input) {
  require_complex_spectra("an inverse FFT", input);
  return {.dimensions = input.dimensions,
          .x = input.x,
          .y = input.y,
          .window = input.window,
          .grids = input.grids,
          .rate = input.rate,
          .iq = input.iq,
          .center_frequency = input.center_frequency,
          .taps = input.taps};
}

UnfoldStage first_unfolding(const Layout& input) {
  const BinStage bins = describe_bins(input);
  const double points = 1.0 * input.x.fft_size * input.y.fft_size;
  return {{bins.shape, input.dimensions},
          {static_cast<float>(1 / (points * bins.values.gain)),
           static_cast<float>(1 / (points * bins.values.self_conjugate_gain))}};
}

UnfoldStage cross_unfolding(const Layout& input) { return {first_unfolding(input).shape}; }

UnfoldStage last_unfolding(const Layout& input, bool centered) {
  const TransformShape transform = transform_stage(input).shape;
  return {{{.transform = transform, .width = spectrum_width(transform)}, input.dimensions, 1, centered}};
}

}  // namespace spectral
