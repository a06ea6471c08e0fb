// Octave bands, chroma, and banks from a file.
#include <algorithm>
#include <bit>
#include <utility>

#include "core/geometry.h"
#include "steps/bands/banks.h"

namespace spectral {
namespace {

void set_weights(void* step, const Table& array) {
  require(!array.is_complex, "the weights are complex: use real ones, which multiply the power");
  auto& bands = *static_cast<Bands*>(step);
  bands.weights = array.parts();
  bands.bank = Bank::file;
}

Description describe_bands() {
  return {"bands",
          "Sums the power of spectra in octave bands, pitch classes or the bands of a file",
          {bound(&Bands::bank,
                 {.name = "bank",
                  .help = "The bands",
                  .choices = {"Bank",
                              {{"third-octave", "Thirds of an octave, with the centres and edges of IEC 61260"},
                               {"octave", "Octaves, likewise"},
                               {"chroma", "The 12 pitch classes from C, as in librosa"},
                               {"file", "The weights in location"}}}}),
           bound(&Bands::location,
                 {.name = "location",
                  .help = "For bank=file, a .npy file with a row of weights for each band and a column for each bin"}),
           bound(&Bands::min_frequency, {.name = "min-frequency",
                                         .help = "The lowest centre of an octave or a third; -inf is 20 Hz",
                                         .unit = "Hz"}),
           bound(&Bands::max_frequency, {.name = "max-frequency",
                                         .help = "The highest such centre; no band reaches past the spectrum",
                                         .unit = "Hz"}),
           bound(&Bands::frequency_weighting, {.name = "frequency-weighting",
                                               .help = "The weighting of each bin before the sums",
                                               .choices = {"FrequencyWeighting",
                                                           {{"none", "Flat, or Z"},
                                                            {"a", "A of IEC 61672, as the ear hears quiet sounds"},
                                                            {"c", "C of IEC 61672, as it hears loud ones"}}}}),
           bound(&Bands::output, band_output_setting()), bound(&Bands::floor, band_floor_setting()),
           bound(&Bands::gain, band_gain_setting())},
          {{"weights", "In place of a file: a row for each band, and a column for each bin", set_weights}}};
}

bool has_octaves(const Bands& bands) { return bands.bank == Bank::third_octave || bands.bank == Bank::octave; }

void read_weights(Bands& bands, const Layout& input, TableFile& file) {
  const std::string path = bands.bank == Bank::file ? std::exchange(bands.location, "") : "";
  const Table* const table = file.read(path, 0, {"location", "weight", "not (bands, bins)"});
  if (table == nullptr) return;
  require(bands.weights.empty(), "weights and location are both set: keep one");
  require(!table->is_complex, "location=", path, " has complex weights: save real ones, which multiply the power");
  require(std::ssize(table->values) <= kMaxTableValues, "location=", path, " has ", table->values.size(),
          " weights, and the limit is ", kMaxTableValues);
  // A vector is one band.
  bands.weights = table->parts(table->columns == 1 && input.bins > 1 ? Table::Of::columns : Table::Of::rows);
}

void check_weights(const Bands& bands, const Layout& input) {
  require(!bands.weights.empty(), "bank=file has no weights: set location");
  for (const std::vector<float>& band : bands.weights) {
    require(std::ssize(band) == input.bins, "the bank has the shape (", bands.weights.size(), ", ", band.size(),
            "), and the input has ", input.bins, " bins at fft-size=", input.x.fft_size,
            std::ssize(bands.weights) == input.bins ? ": save it transposed"
                                                    : ": make it for that many, or change fft-size");
    require(std::ranges::all_of(band, [](float weight) { return std::isfinite(weight); }),
            "a weight of the bank is not finite");
  }
  require(bands.weights.size() <= kMaxBands && std::ssize(bands.weights) * input.bins <= kMaxTableValues,
          "the bank has ", bands.weights.size(), " bands of ", input.bins, " weights, and the limits are ", kMaxBands,
          " bands and ", kMaxTableValues, " weights");
}

NamedAxis axis_of_bands(const Bands& bands, const Layout& input) {
  require(bands.bank == Bank::file || (!input.iq && input.center_frequency >= 0),
          "octaves and chroma are of real signals at positive frequencies: set iq=false and center-frequency=0 on "
          "cudaframer, or use bank=file");
  require(has_octaves(bands) || (bands.min_frequency == -HUGE_VAL && bands.max_frequency == HUGE_VAL),
          "min-frequency and max-frequency choose octaves and thirds: for this bank, set them on cudafft");
  if (bands.bank == Bank::chroma) return {"pitch-class", kPitchClasses};
  if (bands.bank == Bank::file) {
    check_weights(bands, input);
    return {"band", std::ssize(bands.weights)};
  }
  require(bands.min_frequency > 0 || bands.min_frequency == -HUGE_VAL, "min-frequency=", bands.min_frequency,
          " has no lowest band: use more than 0");
  const std::vector<double> centres = octave_centres(bands, input);
  require(!centres.empty(), "min-frequency=", bands.min_frequency, " to max-frequency=", bands.max_frequency,
          " has no whole band in the spectrum, which lies from ", input.center_frequency + bin_hz(input, 0), " to ",
          input.center_frequency + bin_hz(input, input.bins - 1), " Hz");
  return {.name = "band", .size = std::ssize(centres), .unit = "Hz", .values = centres};
}

Layout bands_layout(const Bands& bands, const Layout& input) {
  require_signal_spectra("cudabands", input);
  const NamedAxis axis = axis_of_bands(bands, input);
  Layout layout = band_layout(input, Domain::bands, static_cast<int>(axis.size), bands.output, bands.floor);
  layout.row_type = ArrayType{ElementType::float32, {axis}};
  return layout;
}

// Without the zeros at its ends.
BandWeights trimmed(const std::vector<float>& weights) {
  const auto counts = [](float weight) { return weight != 0; };
  const auto first = std::ranges::find_if(weights, counts);
  if (first == weights.end()) return {};
  return {static_cast<int>(first - weights.begin()),
          {first, std::find_if(weights.rbegin(), weights.rend(), counts).base()}};
}

Lowering lower_bands(const Bands& bands, const Layout& input, const Layout& output) {
  std::vector<BandWeights> bank;
  if (bands.bank == Bank::chroma) bank = chroma_weights(input);
  if (bands.bank == Bank::file) std::ranges::transform(bands.weights, std::back_inserter(bank), trimmed);
  for (const double centre : output.row_type->axes[0].values) bank.push_back(octave_weights(centre, bands.bank, input));
  for (BandWeights& band : bank) {
    for (int bin = band.first; float& weight : band.weights)
      weight *=
          static_cast<float>(weighting_gain(bands.frequency_weighting, input.center_frequency + bin_hz(input, bin++)));
  }
  return {{band_sum_stage(input, bank, bands.output, bands.floor, bands.gain)}};
}

std::string advise_on_bands(const Bands& bands, const Layout& input, const Layout& output) {
  if (bands.bank != Bank::file && !(bands.location.empty() && bands.weights.empty()))
    return "location has no effect with this bank: set bank=file";
  const std::vector<double>& centres = output.row_type->axes[0].values;
  const double share = half_band(bands.bank) - 1 / half_band(bands.bank);
  const auto wide =
      std::ranges::find_if(centres, [&](double centre) { return centre * share * input.x.fft_size >= input.rate; });
  if (wide == centres.begin()) return "";
  const double points = std::min(std::ceil(input.rate / (centres[0] * share)), 0x1p24);
  return text(wide - centres.begin(), " of ", centres.size(),
              " bands are narrower than a bin, so they only share its power: raise frame-size on cudaframer to ",
              std::bit_ceil(static_cast<unsigned>(points)),
              wide != centres.end() ? text(", or set min-frequency=", std::round(*wide * 100) / 100) : "");
}

}  // namespace

template <>
const StepDefinition<Bands>& step_definition() {
  static const auto& definition = *new StepDefinition<Bands>{.description = describe_bands(),
                                                             .resolve = read_weights,
                                                             .layout = bands_layout,
                                                             .lower = lower_bands,
                                                             .advice = advise_on_bands};
  return definition;
}

}  // namespace spectral
