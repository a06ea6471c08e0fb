#include "steps/inverse/inverse.h"

#include "cpu/executable.h"
#include "steps/fft/fft.h"

namespace spectral {
namespace {

Stage unfold_stage(const UnfoldShape& shape, const UnfoldValues& values) {
  const TransformShape& transform = shape.bins.transform;
  StageCode code =
      pointwise_code({"steps/inverse/unfold.cuh", text("UnfoldStep<", constant("UnfoldShape", shape), ">")},
                     transform.width * transform.height);
  code.fuses = code.is_pointwise = shape.bins.width == spectrum_width(transform);
  return {.row_bytes = unfolded_bytes(shape),
          .make_kernel = [shape] { return cpu::make_kernel(shape); },
          .code = std::move(code),
          .values = values};
}

Layout ifft_layout(const Ifft& /*ifft*/, const Layout& input) {
  require_complex_spectra("an inverse FFT", input);
  return {.dimensions = input.dimensions,
          .x = input.x,
          .y = input.y,
          .window = input.window,
          .grids = input.grids,
          .rate = input.rate,
          .iq = input.iq,
          .center_frequency = input.center_frequency,
          .taps = input.taps,
          .taps_y = input.taps_y};
}

Lowering lower_ifft(const Ifft& /*ifft*/, const Layout& input, const Layout& /*output*/) {
  const BinValues scaling = describe_bins(input).values;
  const double points = 1.0 * input.x.fft_size * input.y.fft_size;
  return {inverse_stages(
      input,
      {static_cast<float>(1 / (points * scaling.gain)), static_cast<float>(1 / (points * scaling.self_conjugate_gain))},
      false)};
}

}  // namespace

std::vector<Stage> inverse_stages(const Layout& input, const UnfoldValues& gains, bool centered) {
  const TransformShape transform = transform_shape(input);
  const UnfoldShape spectra{describe_bins(input).shape, input.dimensions};
  Stage first = unfold_stage(spectra, gains);
  first.dense_load = LoadCode{{"steps/inverse/load.cuh", text("SpectrumLoad<", constant("UnfoldShape", spectra), ">")}};
  first.dense_load->tile_width = input.dimensions == 2 ? transform.width : 0;
  first.dense_load->loads_bins = true;
  return {
      std::move(first), transform_stage(transform),
      unfold_stage({{.transform = transform, .width = spectrum_width(transform)}, input.dimensions, 1, centered}, {})};
}

template <>
const StepDefinition<Ifft>& step_definition() {
  static const auto& definition =
      *new StepDefinition<Ifft>{.description = {"ifft", "Transforms complex spectra back into frames or tiles"},
                                .layout = ifft_layout,
                                .lower = lower_ifft};
  return definition;
}

}  // namespace spectral
