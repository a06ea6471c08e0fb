#include "steps/correlate/correlate.h"

#include "core/geometry.h"
#include "cpu/executable.h"
#include "steps/fft/fft.h"
#include "steps/inverse/inverse.h"

namespace spectral {
namespace {

Description describe_correlate() {
  return {
      "correlation",
      "Correlates complex spectra with reference spectra",
      {bound(&Correlate::reference, {.name = "reference",
                                     .help = "What each row is compared with",
                                     .choices = {"Reference",
                                                 {{"previous", "The frame before"},
                                                  {"pair", "Frame 2k, for frame 2k + 1"},
                                                  {"first", "The first frame"},
                                                  {"channel", "The first channel or component, which gives no row"}}}}),
       bound(&Correlate::weighting,
             {.name = "weighting",
              .help = "How the cross spectrum is weighted",
              .choices = {"Weighting",
                          {{"none", "By the energy of both rows, so that equal rows give 1"},
                           {"phase", "Whitened, for a sharp peak, as in GCC-PHAT and phase correlation"}}}}),
       bound(&Correlate::output,
             {.name = "output",
              .help = "Where to stop",
              .choices = {"CorrelateOutput",
                          {{"correlation", "After the inverse transform, with lag 0 in the middle"},
                           {"cross-spectrum", "Before it: each bin times the conjugate of the reference's"}}}}),
       bound(&Correlate::min_frequency, {.name = "min-frequency",
                                         .help = "The lowest frequency that whitening keeps",
                                         .unit = "Hz or cycles a pixel"}),
       bound(&Correlate::max_frequency,
             {.name = "max-frequency", .help = "The highest", .unit = "Hz or cycles a pixel"}),
       bound(&Correlate::regularization, regularization_setting())}};
}

Weighting weighting_of(const Correlate& correlate) {
  check_band(correlate.min_frequency, correlate.max_frequency);
  if (correlate.min_frequency == -HUGE_VAL && correlate.max_frequency == HUGE_VAL && correlate.regularization == 0)
    return correlate.weighting;
  require(correlate.weighting != Weighting::none,
          "min-frequency, max-frequency and regularization have no effect with weighting=none: set weighting=phase");
  return Weighting::partial;
}

Layout correlation_layout(const Correlate& correlate, const Layout& input) {
  require_complex_spectra("a correlation", input);
  Layout layout = input;
  layout.domain = Domain::cross_spectrum;
  layout.weighting = weighting_of(correlate);
  if (correlate.output == CorrelateOutput::correlation) {
    layout.domain = Domain::correlation;
    layout.output = input.iq ? Output::complex : Output::magnitude;
    layout.scaling = Scaling::none;
    layout.first_bin = 0;
    layout.bins = input.x.fft_size;
  }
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

Lowering lower_correlate(const Correlate& correlate, const Layout& input, const Layout& output) {
  const Bins bins = describe_bins(input);
  const bool is_inverted = correlate.output == CorrelateOutput::correlation;
  const float ratio = is_inverted ? bins.values.gain / bins.values.self_conjugate_gain : 1;
  const bool by_channel = correlate.reference == Reference::channel;
  const CrossShape shape{bins.shape,
                         input.dimensions,
                         static_cast<int>(by_channel ? std::ssize(input.grids[0].components) : input.rows_per_frame()),
                         correlate.reference,
                         output.weighting,
                         is_inverted};
  const Passband band = band_of(correlate.min_frequency, correlate.max_frequency, input, bins.shape);
  const auto regularization = static_cast<float>(correlate.regularization);
  const auto bind = [=, rows = output.rows_per_frame()](const Input& any, Int64 frame) {
    const auto& view = std::get<RowsView>(any);
    require(view.reference != nullptr || by_channel, "the view lacks a reference");
    const CrossPair first = cross_pair(
        shape, {static_cast<const Complex<float>*>(view.data), static_cast<const Complex<float>*>(view.reference)},
        frame * rows);
    return CrossArgs{by_channel ? first.reference : first.own, first.reference, ratio * ratio, band, regularization};
  };
  const auto code = [shape] {
    LoadCode load{{"steps/correlate/load.cuh", text("CrossLoad<", constant("CrossShape", shape), ">")}};
    load.tile_width = shape.dimensions == 2 ? shape.bins.transform.width : 0;
    load.loads_bins = true;
    if (needs_energies(shape)) load.survey = summing_survey(row_bins(shape.bins));
    if (needs_total(shape)) load.survey->rounds = 2;
    return load;
  };
  // The load has scaled the cross spectra already.
  return {is_inverted ? inverse_stages(input, {}, true) : std::vector<Stage>{},
          {{input.row_bytes(), bind, [shape] { return cpu::make_loader(shape); }, code}}};
}

}  // namespace

Setting regularization_setting() {
  return {.name = "regularization",
          .help = "Whitening divides by each bin's magnitude plus so many times the mean, which keeps noise down",
          .range = {0, 1e9}};
}

template <>
const StepDefinition<Correlate>& step_definition() {
  static const auto& definition =
      *new StepDefinition<Correlate>{.description = describe_correlate(),
                                     .layout = correlation_layout,
                                     .lower = lower_correlate,
                                     .neighbours = [](const Correlate& own) { return neighbours_for(own.reference); }};
  return definition;
}

}  // namespace spectral
