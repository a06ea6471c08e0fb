#include "steps/filter_bank/filter_bank.h"

#include <algorithm>
#include <cstring>

#include "cpu/executable.h"
#include "steps/fft/fft.h"
#include "steps/filter_bank/slices.h"

namespace spectral {
namespace {

constexpr std::size_t kBandFloats = sizeof(Band) / sizeof(float);

// Its weights are to follow at the table's present end.
void set_band(std::vector<float>& table, std::size_t number, int first, int count) {
  const int members[] = {first, count, static_cast<int>(table.size())};
  std::memcpy(&table[number * kBandFloats], members, sizeof members);
}

Stage band_stage(const BandShape& shape, const BandValues& values, std::vector<float> table) {
  // A team has registers and shared memory for about twice as many bands as bins.
  return {.row_bytes = Int64{4} * shape.bands,
          .make_kernel = [shape] { return cpu::make_kernel(shape); },
          .code = {{"steps/filter_bank/filter_bank.cuh", text("BandStep<", constant("BandShape", shape), ">")},
                   divide_up(shape.bands, 2),
                   std::nullopt,
                   shape.bands,
                   shape.bands <= 2 * shape.bins},
          .values = values,
          .table = std::make_shared<std::vector<float>>(std::move(table))};
}

}  // namespace

void require_signal_spectra(const char* element, const Layout& input) {
  require(input.dimensions == 1, "bands are of audio, not of tiles: put ", element, " after cudaframer ! cudafft");
  require(input.content == Content::bins && input.domain == Domain::spectrum, "bands are made of spectra: put ",
          element, " right after cudafft");
  require_powers(element, input);
}

double bin_hz(const Layout& input, int bin) {
  return (input.first_bin + bin - (input.iq ? input.x.fft_size / 2 : 0)) * (1.0 * input.rate / input.x.fft_size);
}

Setting band_output_setting() {
  return {.name = "output",
          .help = "What each band holds",
          .choices = {"MelOutput",
                      {{"power", "The weighted sum of the bins' power", static_cast<int>(Output::power)},
                       {"db", "10 log10 of that", static_cast<int>(Output::db)},
                       {"log10", "Its decimal logarithm", static_cast<int>(Output::log10)},
                       {"ln", "Its natural logarithm", static_cast<int>(Output::ln)}}}};
}

Setting band_floor_setting() {
  return {.name = "floor", .help = "The least power that a logarithm is taken of", .range = {1e-37, 1e37}};
}

Setting band_gain_setting() {
  return {.name = "gain", .help = "The factor on each band's power, before the floor", .range = {1e-18, 1e18}};
}

Layout band_layout(const Layout& input, Domain domain, int bands, Output output, double floor) {
  require(output == Output::power || output == Output::db || output >= Output::log10,
          "bands have the output power, db, log10 or ln");
  Layout layout = input;
  layout.domain = domain;
  layout.output = output;
  layout.min_db = 10 * std::log10(floor);
  layout.first_bin = 0;
  layout.bins = bands;
  return layout;
}

Stage band_sum_stage(const Layout& input, const std::vector<BandWeights>& bands, Output output, double floor,
                     double gain) {
  // At least one bin, so that a band without weight still shows a row that is not finite.
  const auto bins_of = [](const BandWeights& band) { return std::max(1, static_cast<int>(band.weights.size())); };
  // Weights are read four at a time, unless a band would then be wider than the row.
  const int grain =
      std::ranges::all_of(bands, [&](const auto& band) { return round_up(bins_of(band), 4) <= input.bins; }) ? 4 : 1;
  std::vector<float> table(bands.size() * kBandFloats);
  for (std::size_t number = 0; const BandWeights& band : bands) {
    const int count = round_up(bins_of(band), grain);
    const int first = std::min(band.first, input.bins - count);
    set_band(table, number++, first, count);
    table.resize(table.size() + count);
    std::ranges::copy(band.weights, table.end() - count + std::min(band.first - first, count));
  }
  const BandShape shape{input.bins, input.output, static_cast<int>(bands.size()), output, 0, grain};
  Stage stage =
      band_stage(shape, {.gain = static_cast<float>(gain), .floor = static_cast<float>(floor)}, std::move(table));
  stage.fit_to_team = [shape](Stage& copy, const TeamShape& team) {
    Slices slices = slice_bands(shape, *copy.table, team);
    copy.code.header = "steps/filter_bank/slices.cuh";
    copy.code.type = text("SlicedBandStep<", constant("BandShape", shape), ", ", slices.pitch);
    for (const int width : slices.widths) copy.code.type += text(", ", width);
    copy.code.type += ">";
    copy.table = std::make_shared<std::vector<float>>(std::move(slices.table));
  };
  return stage;
}

Stage band_maximum_stage(const Layout& input, const std::vector<MaxPool::Range>& ranges, double gain) {
  std::vector<float> table(ranges.size() * kBandFloats);
  for (std::size_t number = 0; const MaxPool::Range& range : ranges)
    set_band(table, number++, range.first, range.count);
  return band_stage({input.bins, input.output, static_cast<int>(ranges.size()), Output::db, 1},
                    {.gain = static_cast<float>(gain), .floor = 1e-37F}, std::move(table));
}

}  // namespace spectral
