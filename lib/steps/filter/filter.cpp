#include "steps/filter/filter.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/geometry.h"
#include "core/window.h"
#include "cpu/executable.h"
#include "steps/fft/fft.h"
#include "stream/accumulator.h"

namespace spectral {
namespace {

void take_taps(Filter& filter, const Table& table, Table::Of channels) {
  filter.taps = table.parts(channels);
  filter.imaginary_taps.clear();
  if (table.is_complex) filter.imaginary_taps = table.parts(channels, true);
}

void set_taps(void* step, const Table& array) { take_taps(*static_cast<Filter*>(step), array, Table::Of::rows); }

Description describe_filter() {
  return {"filter",
          "Keeps a band, removes noise or convolves, in complex spectra",
          {bound(&Filter::mode, {.name = "mode",
                                 .help = "The kind of filter",
                                 .choices = {"FilterMode",
                                             {{"band", "Keeps the bins from min-frequency to max-frequency"},
                                              {"wiener", "Shrinks each bin by the share of noise in it"},
                                              {"gate", "Keeps the bins that stand out of the noise"},
                                              {"fir", "Convolves with the taps"}}}}),
           bound(&Filter::min_frequency, {.name = "min-frequency",
                                          .help = "The band's lower edge",
                                          .unit = "Hz or cycles a pixel",
                                          .change = Change::each_frame}),
           bound(&Filter::max_frequency, {.name = "max-frequency",
                                          .help = "The band's upper edge",
                                          .unit = "Hz or cycles a pixel",
                                          .change = Change::each_frame}),
           bound(&Filter::invert,
                 {.name = "invert", .help = "Remove the band and keep the rest", .change = Change::new_values}),
           bound(&Filter::sigma, {.name = "sigma",
                                  .help = "The noise's deviation for wiener and gate, with full scale 1; with -1, "
                                          "wiener tracks the noise in each bin",
                                  .range = {-1, 1e9, false, true},
                                  .change = Change::each_frame}),
           taps_setting(&Filter::taps),
           bound(&Filter::taps_location, {.name = "taps-location", .help = "A WAV or .npy file with the FIR filter"}),
           bound(&Filter::reduction, {.name = "reduction",
                                      .help = "The most that a bin is turned down with sigma=-1",
                                      .unit = "dB",
                                      .range = {0},
                                      .change = Change::new_values})},
          {{"taps", "The FIR filter, or a row of taps for each channel. For IQ they may be complex", set_taps}}};
}

void read_taps(Filter& filter, const Layout& input, TableFile& file) {
  require(filter.taps.empty() || filter.taps_location.empty(), "taps and taps-location are both set: keep one");
  const Table* const table = file.read(std::exchange(filter.taps_location, ""), input.rate,
                                       {"taps-location", "tap", "neither (taps,) nor (taps, channels)"});
  if (table == nullptr) return;
  // An array is (channels, taps) only where it cannot be (taps, channels), and its taps outnumber its channels.
  const bool is_transposed =
      table->is_array && std::cmp_not_equal(table->columns, input.rows_per_frame()) && table->rows() < table->columns;
  take_taps(filter, *table, is_transposed ? Table::Of::rows : Table::Of::columns);
}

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

bool tracks_noise(const Filter& filter) { return filter.mode == FilterMode::wiener && filter.sigma == -1; }

void check_filter_values(const Filter& filter, const Layout& input) {
  require(filter.sigma >= 0 || tracks_noise(filter), "sigma=", filter.sigma,
          " is out of range: use 0 or more, or -1 with mode=wiener");
  require(!tracks_noise(filter) || input.dimensions == 1,
          "sigma=-1 tracks the noise of signals, not of tiles: use 0 or more");
  check_band(filter.min_frequency, filter.max_frequency);
}

Layout filter_layout(const Filter& filter, const Layout& input) {
  require_complex_spectra("a filter", input);
  require(filter.mode == FilterMode::fir || (filter.taps.empty() && filter.imaginary_taps.empty()),
          "taps have no effect in this mode: set mode=fir");
  Layout layout = input;
  if (filter.mode == FilterMode::fir) layout.taps = total_taps(filter, input);
  return layout;
}

// `window_energy` is the sum of the window's squares.
FilterValues filter_values(const Filter& filter, const Layout& input, const Bins& bins, double window_energy) {
  const double noise = filter.sigma * filter.sigma * window_energy;
  // An edge that is given as a bin's frequency keeps that bin, in spite of rounding.
  const auto edge = [&](double frequency, double outward) {
    const double bin =
        (frequency - input.center_frequency) * input.x.fft_size / input.rate - lowest_frequency(bins.shape);
    const double whole = -outward * std::ceil(-outward * bin - 1e-6);
    const double place = input.dimensions == 1 ? whole : frequency * std::abs(frequency) * (1 + outward * 1e-6);
    return static_cast<float>(std::clamp(place, -1.0, 1e9));
  };
  return {.low = edge(filter.min_frequency, -1),
          .high = edge(filter.max_frequency, 1),
          .invert = filter.invert,
          .noise = static_cast<float>(noise * std::pow(bins.values.gain, 2)),
          .self_conjugate_noise = static_cast<float>(noise * std::pow(bins.values.self_conjugate_gain, 2))};
}

Lowering lower_filter(const Filter& filter, const Layout& input, const Layout& /*output*/) {
  require(!tracks_noise(filter), "sigma=-1 learns from earlier frames: use a Stream");
  const Bins bins = describe_bins(input);
  const double window_energy = window_sums(input).squares;
  const FilterShape shape{bins.shape, input.dimensions, filter.mode, std::max(1, static_cast<int>(filter.taps.size()))};
  const auto responses = std::make_shared<std::vector<float>>();
  for (std::size_t set = 0; set < filter.taps.size(); ++set) append_response(*responses, filter, set, input);
  return {
      {{.row_bytes = input.row_bytes(),
        .make_kernel = [shape] { return cpu::make_kernel(shape); },
        .code = pointwise_code({"steps/filter/filter.cuh", text("FilterStep<", constant("FilterShape", shape), ">")},
                               row_bins(shape.bins)),
        .values = filter_values(filter, input, bins, window_energy),
        .values_for =
            [=](const Step& step) { return filter_values(std::get<Filter>(step), input, bins, window_energy); },
        .table = responses,
        .cpu_heap_bytes = 3 * input.row_bytes()}}};
}

std::unique_ptr<Accumulator> filter_accumulator(const Filter& filter) {
  return tracks_noise(filter) ? make_noise_tracker() : nullptr;
}

}  // namespace

template <>
const StepDefinition<Filter>& step_definition() {
  static const auto& definition = *new StepDefinition<Filter>{.description = describe_filter(),
                                                              .resolve = read_taps,
                                                              .check_values = check_filter_values,
                                                              .layout = filter_layout,
                                                              .lower = lower_filter,
                                                              .accumulator = filter_accumulator};
  return definition;
}

}  // namespace spectral
