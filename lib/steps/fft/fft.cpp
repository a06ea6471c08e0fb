#include "steps/fft/fft.h"

#include <algorithm>
#include <cmath>

#include "core/geometry.h"
#include "core/window.h"
#include "cpu/executable.h"
#include "steps/fft/gpu_matrix.h"

namespace spectral {
namespace {

// A band's edge that is given as a bin's frequency keeps that bin, in spite of rounding.
constexpr double kEdgeSlackBins = 1e-6;

void keep_band(const Fft& fft, Layout& layout) {
  const double hz_per_bin = static_cast<double>(layout.rate) / layout.x.fft_size;
  const int below_zero = layout.iq ? layout.x.fft_size / 2 : 0;
  const double lowest = layout.center_frequency - below_zero * hz_per_bin;
  const double top = whole_bins(layout) - 1;
  const double first = std::max(0.0, std::ceil((fft.min_frequency - lowest) / hz_per_bin - kEdgeSlackBins));
  const double last = std::min(top, std::floor((fft.max_frequency - lowest) / hz_per_bin + kEdgeSlackBins));
  require(first <= last, "min-frequency=", fft.min_frequency, " to max-frequency=", fft.max_frequency,
          " holds no bin: they lie from ", lowest, " to ", lowest + top * hz_per_bin, " Hz, ", hz_per_bin, " Hz apart");
  layout.first_bin = static_cast<int>(first);
  layout.bins = static_cast<int>(last - first) + 1;
}

// The factor on X of a bin that stands for `sides` bins of the two-sided spectrum.
float gain(const Layout& layout, const WindowSums& sums, int sides) {
  double factor = 1;
  if (layout.scaling == Scaling::ortho) factor = 1 / std::sqrt(1.0 * layout.x.fft_size * layout.y.fft_size);
  if (layout.scaling == Scaling::amplitude) factor = sides / sums.values;
  if (layout.scaling == Scaling::density) factor = std::sqrt(sides / (layout.rate * sums.squares));
  return static_cast<float>(factor);
}

Description describe_fft() {
  return {
      "fft",
      "Transforms frames or tiles into spectra",
      {bound(&Fft::output, {.name = "output",
                            .help = "What each bin holds",
                            .choices = {"Output",
                                        {{"complex", "Real and imaginary parts"},
                                         {"magnitude", "The absolute value"},
                                         {"power", "Its square"},
                                         {"db", "10 log10 of the power, and no less than min-db"},
                                         {"phase", "The angle, in radians"}}}}),
       bound(&Fft::scaling, {.name = "scaling",
                             .help = "How bins are scaled",
                             .choices = {"Scaling",
                                         {{"none", "The plain sum, as in NumPy"},
                                          {"ortho", "Divided by the root of the FFT's size"},
                                          {"amplitude", "A sine's bin has the sine's amplitude"},
                                          {"density", "The power is a density, for each Hz"}}}}),
       bound(&Fft::min_db, {.name = "min-db", .help = "The floor of output=db", .unit = "dB", .range = kFinite}),
       bound(&Fft::min_frequency,
             {.name = "min-frequency", .help = "Keep the bins of a 1-D spectrum from this frequency up", .unit = "Hz"}),
       bound(&Fft::max_frequency,
             {.name = "max-frequency", .help = "Keep the bins of a 1-D spectrum up to this frequency", .unit = "Hz"})}};
}

Layout fft_layout(const Fft& fft, const Layout& input) {
  require(input.content == Content::frames, "an FFT takes frames or tiles, not bins or peaks");
  require(fft.output <= Output::phase, "only bands have the output log10 or ln");
  check_band(fft.min_frequency, fft.max_frequency);
  require(input.dimensions == 1 || (std::isinf(fft.min_frequency) && std::isinf(fft.max_frequency)),
          "min-frequency and max-frequency cut 1-D spectra only: for tiles, set them on cudapeak");
  Layout layout = input;
  layout.content = Content::bins;
  layout.output = fft.output;
  layout.scaling = fft.scaling;
  layout.min_db = fft.min_db;
  keep_band(fft, layout);
  return layout;
}

Stage bin_stage(const Bins& bins) {
  const BinShape& shape = bins.shape;
  return {.row_bytes = Int64{shape.output == Output::complex ? 8 : 4} * row_bins(shape),
          .make_kernel = [shape] { return cpu::make_kernel(shape); },
          .code = pointwise_code({"steps/fft/bins.cuh", text("BinStep<", constant("BinShape", shape), ">")},
                                 row_bins(shape)),
          .values = bins.values};
}

Lowering lower_fft(const Fft& /*fft*/, const Layout& input, const Layout& output) {
  Lowering lowering{{transform_stage(transform_shape(input))}};
  const bool is_as_transformed = !output.iq && output.bins == whole_bins(output) && output.output == Output::complex &&
                                 output.scaling == Scaling::none;
  if (!is_as_transformed) lowering.stages.push_back(bin_stage(describe_bins(output)));
  return lowering;
}

}  // namespace

Passband band_of(double min_frequency, double max_frequency, const Layout& layout, const BinShape& bins) {
  // An edge that is given as a bin's frequency keeps that bin, in spite of rounding.
  const auto edge = [&](double frequency, double outward) {
    const double bin = (frequency - layout.center_frequency) * layout.x.fft_size / layout.rate - lowest_frequency(bins);
    const double whole = -outward * std::ceil(-outward * bin - 1e-6);
    const double place = layout.dimensions == 1 ? whole : frequency * std::abs(frequency) * (1 + outward * 1e-6);
    return static_cast<float>(std::clamp(place, -1.0, 1e9));
  };
  return {edge(min_frequency, -1), edge(max_frequency, 1)};
}

void require_complex_spectra(const char* step, const Layout& input) {
  require(input.content == Content::bins && input.domain == Domain::spectrum && input.output == Output::complex, step,
          " takes complex spectra: put it after cudafft, and set output=complex there");
}

void require_powers(const char* step, const Layout& input) {
  require(input.output != Output::phase, step,
          " takes no output=phase: set output to complex, magnitude, power or db on cudafft");
}

Stage transform_stage(const TransformShape& shape) {
  return {.row_bytes = Int64{8} * spectrum_bins(shape),
          .make_kernel = [shape] { return cpu::make_kernel(shape); },
          .transform = Transform{shape, [shape](const TransformRoom& room) { return transform_code(shape, room); },
                                 [shape](int shared_bytes) { return split_code(shape, shared_bytes); }}};
}

Bins describe_bins(const Layout& layout) {
  const bool by_window = layout.scaling == Scaling::amplitude || layout.scaling == Scaling::density;
  const WindowSums sums = by_window ? window_sums(layout) : WindowSums{};
  return {{.transform = transform_shape(layout),
           .first = layout.first_bin,
           .width = layout.bins,
           .output = layout.output,
           .scaled = layout.scaling != Scaling::none,
           .one_sided = by_window && !layout.iq},
          {gain(layout, sums, layout.iq ? 1 : 2), gain(layout, sums, 1), static_cast<float>(layout.min_db)}};
}

template <>
const StepDefinition<Fft>& step_definition() {
  static const auto& definition =
      *new StepDefinition<Fft>{.description = describe_fft(), .layout = fft_layout, .lower = lower_fft};
  return definition;
}

}  // namespace spectral
