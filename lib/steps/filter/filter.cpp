#include "steps/filter/filter.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/geometry.h"
#include "core/window.h"
#include "cpu/executable.h"
#include "steps/fft/fft.h"
#include "steps/filter/noise_meter.h"
#include "steps/filter/response.h"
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
  return {
      "filter",
      "Keeps a band, removes noise or convolves, in complex spectra",
      {bound(&Filter::mode,
             {.name = "mode",
              .help = "The kind of filter",
              .choices = {"FilterMode",
                          {{"band", "Keeps the bins from min-frequency to max-frequency"},
                           {"wiener", "Shrinks each bin by the share of noise in it"},
                           {"gate", "Keeps the bins that stand out of the noise"},
                           {"fir", "Convolves with the taps"},
                           {"deconvolve", "Undoes a convolution with the taps, by Wiener's regularization"},
                           {"mask", "Multiplies by the gains of the mask"}}}}),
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
                                      "wiener finds the noise by itself",
                              .range = {-1, 1e9, false, true},
                              .change = Change::each_frame}),
       taps_setting(&Filter::taps),
       bound(&Filter::taps_location,
             {.name = "taps-location",
              .help = "A .npy file with the FIR filter, or a sound file, or for tiles a picture"}),
       bound(&Filter::reduction, {.name = "reduction",
                                  .help = "The most that a bin of a signal is turned down with sigma=-1",
                                  .unit = "dB",
                                  .range = {0},
                                  .change = Change::new_values}),
       bound(&Filter::depth, depth_setting()),
       bound(&Filter::regularization, {.name = "regularization",
                                       .help = "For deconvolve, the power of the noise over that of the signal",
                                       .range = {1e-12, 1e9}}),
       bound(&Filter::mask_location,
             {.name = "mask-location", .help = "A .npy file or a picture with the gains of the mask"})},
      {{"taps", "The FIR filter, or a row of taps for each channel, or a kernel for tiles. For IQ they may be complex",
        set_taps},
       table_setting<&Filter::mask>("mask", "The gains of the mask")}};
}

// A picture of a kernel has no scale of its own, so its taps add up to 1.
void take_kernel(Filter& filter, const Table& table) {
  take_taps(filter, table, Table::Of::rows);
  if (table.is_array) return;
  double sum = 0;
  for (const std::complex<float> tap : table.values) sum += tap.real();
  require(sum > 0, "the picture in taps-location is black");
  for (std::vector<float>& line : filter.taps) {
    for (float& tap : line) tap = static_cast<float>(tap / sum);
  }
}

void read_filter_files(Filter& filter, const Layout& input, TableFile& file) {
  require(filter.taps.empty() || filter.taps_location.empty(), "taps and taps-location are both set: keep one");
  require(filter.mask_location.empty() || filter.taps_location.empty(),
          "mask-location and taps-location are both set: keep one");
  if (!filter.mask_location.empty()) return resolve_picture(filter.mask, filter.mask_location, file, "mask-location");
  const TableWords words = input.dimensions == 2
                               ? picture_words("taps-location")
                               : TableWords{"taps-location", "tap", "neither (taps,) nor (taps, channels)"};
  const Table* const table = file.read(std::exchange(filter.taps_location, ""), input.rate, words);
  if (table == nullptr) return;
  if (input.dimensions == 2) return take_kernel(filter, *table);
  // An array is (channels, taps) only where it cannot be (taps, channels), and its taps outnumber its channels.
  const bool is_transposed =
      table->is_array && std::cmp_not_equal(table->columns, input.rows_per_frame()) && table->rows() < table->columns;
  take_taps(filter, *table, is_transposed ? Table::Of::rows : Table::Of::columns);
}

bool finds_noise(const Filter& filter) { return filter.mode == FilterMode::wiener && filter.sigma == -1; }
bool reads_other_rows(const Filter& filter) { return finds_noise(filter) || filter.depth > 1; }

void check_filter_values(const Filter& filter, const Layout& input) {
  require(filter.sigma >= 0 || finds_noise(filter), "sigma=", filter.sigma,
          " is out of range: use 0 or more, or -1 with mode=wiener");
  require(
      !finds_noise(filter) || input.dimensions == 1 || std::min(input.x.size, input.y.size) >= NoiseMeter::kLeastSide,
      "sigma=-1 needs tiles of ", NoiseMeter::kLeastSide, " pixels a side or more");
  check_band(filter.min_frequency, filter.max_frequency);
}

Layout filter_layout(const Filter& filter, const Layout& input) {
  require_complex_spectra("a filter", input);
  const bool takes_taps = filter.mode == FilterMode::fir || filter.mode == FilterMode::deconvolve;
  require(takes_taps || (filter.taps.empty() && filter.imaginary_taps.empty()),
          "taps have no effect in this mode: set mode=fir");
  require(filter.mode == FilterMode::mask || !filter.mask, "a mask has no effect in this mode: set mode=mask");
  check_depth(filter.depth);
  require(filter.depth == 1 || (filter.mode == FilterMode::wiener && input.dimensions == 2), "depth=", filter.depth,
          " applies to mode=wiener on tiles only");
  return has_response(filter.mode) ? response_layout(filter, input) : input;
}

std::string filter_advice(const Filter& filter, const Layout& input, const Layout& output) {
  const bool is_whole_picture = input.dimensions == 2 && input.grids[0].columns * input.grids[0].rows == 1;
  if (filter.mode != FilterMode::deconvolve || output.taps > 0 || input.x.step < input.x.size || is_whole_picture)
    return "";
  return "mode=deconvolve leaves seams between frames or tiles that do not overlap: set an overlap";
}

// `window_energy` is the sum of the window's squares.
FilterValues filter_values(const Filter& filter, const Layout& input, const Bins& bins, double window_energy) {
  const double noise = filter.sigma * filter.sigma * window_energy;
  return {.band = band_of(filter.min_frequency, filter.max_frequency, input, bins.shape),
          .invert = filter.invert,
          .noise = static_cast<float>(noise * std::pow(bins.values.gain, 2)),
          .self_conjugate_noise = static_cast<float>(noise * std::pow(bins.values.self_conjugate_gain, 2))};
}

Lowering lower_filter(const Filter& filter, const Layout& input, const Layout& output) {
  require(!reads_other_rows(filter), "sigma=-1 and depth read other rows than their own: use a Stream");
  const Bins bins = describe_bins(input);
  const double window_energy = window_sums(input).squares;
  FilterShape shape{bins.shape, input.dimensions, filter.mode};
  const auto responses = std::make_shared<std::vector<float>>();
  if (has_response(filter.mode)) {
    *responses = responses_of(filter, input, output);
    shape.mode = FilterMode::fir;
    shape.responses = static_cast<int>(responses->size() / 2 / row_bins(shape.bins));
  }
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

std::unique_ptr<Accumulator> filter_accumulator(const Filter& filter, const Layout& input) {
  if (!reads_other_rows(filter)) return nullptr;
  return input.dimensions == 1 ? make_noise_tracker() : make_tile_wiener();
}

}  // namespace

Setting depth_setting() {
  return {.name = "depth",
          .help = "The pictures that are filtered together: 1, 3 or 5. A result waits for the later ones",
          .range = {1, 5}};
}

void check_depth(int depth) { require(depth % 2 == 1, "depth=", depth, " is even: use 1, 3 or 5"); }

template <>
const StepDefinition<Filter>& step_definition() {
  static const auto& definition =
      *new StepDefinition<Filter>{.description = describe_filter(),
                                  .resolve = read_filter_files,
                                  .check_values = check_filter_values,
                                  .layout = filter_layout,
                                  .lower = lower_filter,
                                  .advice = filter_advice,
                                  .accumulator = filter_accumulator,
                                  .lookahead = [](const Filter& filter) { return filter.depth / 2; }};
  return definition;
}

}  // namespace spectral
