#include "steps/fft/fft.h"

#include <algorithm>
#include <cmath>

#include "core/geometry.h"
#include "core/window.h"
#include "spectral/require.h"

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

}  // namespace

void check_band(double min_frequency, double max_frequency) {
  require(min_frequency <= max_frequency, "min-frequency=", min_frequency, " is above max-frequency=", max_frequency,
          ": lower the one or raise the other");
}

void require_complex_spectra(const char* step, const Layout& input) {
  require(input.content == Content::bins && input.domain == Domain::spectrum && input.output == Output::complex, step,
          " takes complex spectra: put it after cudafft, and set output=complex there");
}

Layout step_layout(const Fft& fft, const Layout& input) {
  require(input.content == Content::frames, "an FFT takes frames or tiles, not bins or peaks");
  require(fft.output <= Output::phase, "only mel bands have the output log10 or ln");
  require(std::isfinite(fft.min_db), "min-db=", fft.min_db, " is not finite");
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

TransformStage transform_stage(const Layout& layout) { return {{layout.x.fft_size, layout.y.fft_size, layout.iq}}; }

BinStage describe_bins(const Layout& layout) {
  const bool by_window = layout.scaling == Scaling::amplitude || layout.scaling == Scaling::density;
  const WindowSums sums = by_window ? window_sums(layout) : WindowSums{};
  return {{.transform = transform_stage(layout).shape,
           .first = layout.first_bin,
           .width = layout.bins,
           .output = layout.output,
           .scaled = layout.scaling != Scaling::none,
           .one_sided = by_window && !layout.iq},
          {gain(layout, sums, layout.iq ? 1 : 2), gain(layout, sums, 1), static_cast<float>(layout.min_db)}};
}

std::optional<BinStage> bin_stage(const Layout& layout) {
  if (!layout.iq && layout.bins == whole_bins(layout) && layout.output == Output::complex &&
      layout.scaling == Scaling::none) {
    return std::nullopt;
  }
  return describe_bins(layout);
}

}  // namespace spectral
