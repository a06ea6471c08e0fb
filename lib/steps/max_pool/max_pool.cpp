// The step that keeps the highest level of each range of bins.
#include "core/geometry.h"
#include "core/window.h"
#include "steps/fft/fft.h"
#include "steps/filter_bank/filter_bank.h"

namespace spectral {
namespace {

void set_ranges(void* step, const Table& array) {
  const auto is_index = [](std::complex<float> value) {
    return value == std::floor(value.real()) && value.real() >= 0 && value.real() <= kMaxFrameSize;
  };
  require(array.columns == 2 && std::ranges::all_of(array.values, is_index),
          "ranges are pairs of a first bin and a count, each a whole number from 0 to ", kMaxFrameSize);
  for (const std::vector<float>& range : array.parts())
    static_cast<MaxPool*>(step)->ranges.push_back({static_cast<int>(range[0]), static_cast<int>(range[1])});
}

Layout max_pool_layout(const MaxPool& pool, const Layout& input) {
  require(input.content == Content::bins && input.dimensions == 1 && has_powers(input),
          "levels are pooled from 1-D spectra or bands");
  require_powers("a picture of levels", input);
  require(!pool.ranges.empty() && pool.ranges.size() <= kMaxBands, "a pool has 1 to ", kMaxBands, " ranges");
  for (const MaxPool::Range& range : pool.ranges)
    require(range.first >= 0 && range.count >= 0 && range.count <= input.bins - range.first,
            "a pool's range lies outside its ", input.bins, " bins");
  Layout layout = input;
  layout.domain = Domain::levels;
  layout.output = Output::db;
  layout.bins = static_cast<int>(pool.ranges.size());
  layout.row_type.reset();
  return layout;
}

Lowering lower_max_pool(const MaxPool& pool, const Layout& input, const Layout& /*output*/) {
  const bool is_unscaled = input.domain == Domain::spectrum && input.scaling == Scaling::none;
  const double gain = is_unscaled ? std::pow((input.iq ? 1 : 2) / window_sums(input).values, 2) : 1;
  return {{band_maximum_stage(input, pool.ranges, gain)}};
}

}  // namespace

template <>
const StepDefinition<MaxPool>& step_definition() {
  static const auto& definition = *new StepDefinition<MaxPool>{
      .description = {"max-pool",
                      "Keeps the highest level in each range of bins",
                      {},
                      {{"ranges", "A pair for each range: its first bin, and its count", set_ranges}}},
      .layout = max_pool_layout,
      .lower = lower_max_pool};
  return definition;
}

}  // namespace spectral
