#include "steps/bands/bands.h"

#include <spectral/mel_scale.h>

#include <algorithm>
#include <cstring>

#include "core/geometry.h"
#include "core/window.h"
#include "spectral/require.h"

namespace spectral {
namespace {

constexpr std::size_t kBandFloats = sizeof(Band) / sizeof(float);

void set_band(std::vector<float>& table, int number, int first, int count) {
  const int members[] = {first, count, static_cast<int>(table.size())};
  std::memcpy(&table[number * kBandFloats], members, sizeof members);
}

void require_powers(const char* step, const Layout& input) {
  require(input.output != Output::phase, step,
          " takes no output=phase: set output to complex, magnitude, power or db on cudafft");
}

}  // namespace

Layout step_layout(const Mel& mel, const Layout& input) {
  require(input.dimensions == 1, "mel bands are of audio, not of tiles: put cudamel after cudaframer ! cudafft");
  require(input.content == Content::bins && input.domain == Domain::spectrum,
          "mel bands are made of spectra: put cudamel right after cudafft");
  require(!input.iq, "mel bands are of real signals: set iq=false on cudaframer");
  require_powers("cudamel", input);
  require(mel.bands >= 1 && mel.bands <= kMaxBands, "bands=", mel.bands, " is out of range: use 1 to ", kMaxBands);
  require(mel.output == Output::power || mel.output == Output::db || mel.output >= Output::log10,
          "mel bands have the output power, db, log10 or ln");
  require(mel.floor >= 1e-37 && mel.floor <= 1e37, "floor=", mel.floor, " is out of range: use 1e-37 to 1e37");
  Layout layout = input;
  layout.domain = Domain::mel;
  layout.output = mel.output;
  layout.min_db = 10 * std::log10(mel.floor);
  layout.first_bin = 0;
  layout.bins = mel.bands;
  layout.mel_scale = mel.scale;
  layout.min_frequency = std::max(0.0, mel.min_frequency - input.center_frequency);
  layout.max_frequency = mel.max_frequency == HUGE_VAL ? input.rate / 2.0 : mel.max_frequency - input.center_frequency;
  require(layout.min_frequency < std::min(layout.max_frequency, input.rate / 2.0), "min-frequency=", mel.min_frequency,
          " to max-frequency=", mel.max_frequency, " leaves no room for mel bands: the spectrum lies from ",
          input.center_frequency, " to ", input.center_frequency + input.rate / 2.0, " Hz");
  return layout;
}

Layout step_layout(const Pool& pool, const Layout& input) {
  require(input.content == Content::bins && input.dimensions == 1 && input.domain != Domain::correlation,
          "levels are pooled from 1-D spectra or mel bands");
  require_powers("a picture of levels", input);
  require(!pool.ranges.empty() && pool.ranges.size() <= kMaxBands, "a pool has 1 to ", kMaxBands, " ranges");
  for (const Pool::Range& range : pool.ranges)
    require(range.first >= 0 && range.count >= 0 && range.count <= input.bins - range.first,
            "a pool's range lies outside its ", input.bins, " bins");
  Layout layout = input;
  layout.domain = Domain::levels;
  layout.output = Output::db;
  layout.bins = static_cast<int>(pool.ranges.size());
  return layout;
}

BandStage band_stage(const Mel& mel, const Layout& input, const Layout& output) {
  BandStage stage{{input.bins, input.output, mel.bands, mel.output},
                  {.floor = static_cast<float>(mel.floor)},
                  std::vector<float>(mel.bands * kBandFloats)};
  const double lowest = to_mel(output.min_frequency, mel.scale);
  const double spacing = (to_mel(output.max_frequency, mel.scale) - lowest) / (mel.bands + 1);
  const double hz_per_bin = static_cast<double>(input.rate) / input.x.fft_size;
  // Weights are read four at a time, unless a band could then be wider than the row.
  const double widest = (output.max_frequency - from_mel(lowest + (mel.bands - 1) * spacing, mel.scale)) / hz_per_bin;
  const int grain = stage.shape.grain = widest + 6 <= input.bins ? 4 : 1;
  for (int band = 0; band < mel.bands; ++band) {
    const auto corner = [&](int index) { return from_mel(lowest + (band + index) * spacing, mel.scale); };
    const double left = corner(0);
    const double top = corner(1);
    const double right = corner(2);
    const auto kept = [&](double bin) {
      return static_cast<int>(std::clamp<double>(bin - input.first_bin, 0, input.bins - 1));
    };
    // At least one bin, so that a band without weight still shows a row that is not finite.
    const int lowest_bin = kept(std::floor(left / hz_per_bin) + 1);
    const int count = round_up(std::max(lowest_bin, kept(std::ceil(right / hz_per_bin) - 1)) - lowest_bin + 1, grain);
    const int first = std::min(lowest_bin, input.bins - count);
    const int last = first + count - 1;
    set_band(stage.table, band, first, last - first + 1);
    for (int bin = first; bin <= last; ++bin) {
      const double hz = (bin + input.first_bin) * hz_per_bin;
      const double weight = std::max(0.0, std::min((hz - left) / (top - left), (right - hz) / (right - top)));
      stage.table.push_back(static_cast<float>(weight * (mel.norm == MelNorm::slaney ? 2 / (right - left) : 1)));
    }
  }
  return stage;
}

BandStage band_stage(const Pool& pool, const Layout& input, const Layout& output) {
  const bool is_unscaled = input.domain == Domain::spectrum && input.scaling == Scaling::none;
  const double gain = is_unscaled ? std::pow((input.iq ? 1 : 2) / window_sums(input).values, 2) : 1;
  BandStage stage{{input.bins, input.output, output.bins, Output::db, 1},
                  {.gain = static_cast<float>(gain), .floor = 1e-37F},
                  std::vector<float>(output.bins * kBandFloats)};
  for (int band = 0; const Pool::Range& range : pool.ranges) set_band(stage.table, band++, range.first, range.count);
  return stage;
}

}  // namespace spectral
