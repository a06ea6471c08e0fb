#include "steps/filter/filter.h"

#include <spectral/plan.h>

#include <algorithm>
#include <cmath>

#include "core/window.h"
#include "spectral/require.h"
#include "steps/fft/fft.h"

namespace spectral {
namespace {

// The length of all filters so far, one after another.
int total_taps(const Filter& filter, const Layout& input) {
  require(input.dimensions == 1, "mode=fir takes signals, not tiles: use band, wiener or gate");
  require(!filter.taps.empty() && !filter.taps[0].empty(), "mode=fir has no taps: set taps or taps-location");
  require(filter.taps.size() == 1 || std::ssize(filter.taps) == input.rows_per_frame(), "the taps have ",
          filter.taps.size(), " channels and the input has ", input.rows_per_frame(),
          ": use taps of one channel, or of as many as the input");
  if (!filter.imaginary_taps.empty()) {
    require(input.iq,
            "the taps are complex and the input is real: save their real part, or set iq=true on cudaframer if the "
            "input is IQ");
    require(std::ranges::equal(filter.taps, filter.imaginary_taps, {}, std::ranges::size, std::ranges::size),
            "imaginary_taps has another shape than taps");
  }
  std::int64_t longest = 0;
  for (const auto* parts : {&filter.taps, &filter.imaginary_taps}) {
    for (const std::vector<float>& taps : *parts) {
      require(std::ranges::all_of(taps, [](float tap) { return std::isfinite(tap); }), "a tap is not finite");
      longest = std::max(longest, std::ssize(taps));
    }
  }
  const std::int64_t taps = longest + std::max(0, input.taps - 1);
  const std::int64_t least = input.x.size + taps - 1;
  require(input.window.kind == WindowKind::rectangular && input.x.step == input.x.size && input.x.offset == 0 &&
              input.x.fft_size >= least,
          "mode=fir with ", taps,
          " taps needs cudaframer window=rectangular overlap=0 tail=pad window-align=start and fft-size=", least,
          " or more; it has frame-size=", input.x.size, " hop-size=", input.x.step, " fft-size=", input.x.fft_size);
  return static_cast<int>(taps);
}

// The spectrum of one set of taps, in the bins that `input` keeps.
void append_response(std::vector<float>& table, const Filter& filter, std::size_t set, const Layout& input) {
  const int parts = input.iq ? 2 : 1;
  std::vector<float> row(std::size_t{1} * parts * input.x.fft_size);
  for (std::size_t at = 0; at < filter.taps[set].size(); ++at) {
    row[at * parts] = filter.taps[set][at];
    if (!filter.imaginary_taps.empty()) row[at * parts + 1] = filter.imaginary_taps[set][at];
  }
  Plan plan({Rows{{.x = input.x, .window = input.window, .grids = {{.components = {0}}}, .iq = input.iq}}, {Fft{}}});
  std::vector<float> spectrum(plan.layout().row_bytes() / 4);
  plan.run(RowsView{row.data(), 1}, spectrum.data());
  std::copy_n(&spectrum[std::size_t{2} * input.first_bin], 2 * input.bins, std::back_inserter(table));
}

}  // namespace

Layout step_layout(const Filter& filter, const Layout& input) {
  require_complex_spectra("a filter", input);
  check_band(filter.min_frequency, filter.max_frequency);
  require(filter.sigma >= 0 && filter.sigma < 1e9, "sigma=", filter.sigma,
          " is out of range: use 0 or more, with full scale 1");
  require(filter.mode == FilterMode::fir || (filter.taps.empty() && filter.imaginary_taps.empty()),
          "taps have no effect in this mode: set mode=fir");
  Layout layout = input;
  if (filter.mode == FilterMode::fir) layout.taps = total_taps(filter, input);
  return layout;
}

FilterStage filter_stage(const Filter& filter, const Layout& input) {
  const BinStage bins = describe_bins(input);
  const double noise = filter.sigma * filter.sigma * window_sums(input).squares;
  // An edge that is given as a bin's frequency keeps that bin, in spite of rounding.
  const auto edge = [&](double frequency, double outward) {
    const double bin =
        (frequency - input.center_frequency) * input.x.fft_size / input.rate - lowest_frequency(bins.shape);
    const double whole = -outward * std::ceil(-outward * bin - 1e-6);
    const double place = input.dimensions == 1 ? whole : frequency * std::abs(frequency) * (1 + outward * 1e-6);
    return static_cast<float>(std::clamp(place, -1.0, 1e9));
  };
  FilterStage stage{{bins.shape, input.dimensions, filter.mode, std::max<int>(1, static_cast<int>(filter.taps.size()))},
                    {.low = edge(filter.min_frequency, -1),
                     .high = edge(filter.max_frequency, 1),
                     .invert = filter.invert,
                     .noise = static_cast<float>(noise * std::pow(bins.values.gain, 2)),
                     .self_conjugate_noise = static_cast<float>(noise * std::pow(bins.values.self_conjugate_gain, 2))}};
  for (std::size_t set = 0; set < filter.taps.size(); ++set) append_response(stage.table, filter, set, input);
  return stage;
}

}  // namespace spectral
