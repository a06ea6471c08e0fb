#include "steps/convolve/convolve.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/geometry.h"
#include "steps/convolve/routing.h"
#include "steps/filter/filter.h"
#include "steps/overlap_add/overlap_add.h"
#include "stream/accumulator.h"

namespace spectral {
namespace {

void set_responses(void* step, const Table& array) {
  require(!array.is_complex, "the taps are complex: use real ones, or for IQ a filter with mode=fir");
  static_cast<Convolve*>(step)->taps = array.parts();
}

Description describe_convolve() {
  constexpr Range kGain{-1e9, 1e9};
  return {
      "convolution",
      "Convolves audio with impulse responses, with the latency of one block",
      {bound(&Convolve::location,
             {.name = "location", .help = "A sound file of any rate, or a .npy file, with the responses"}),
       taps_setting(&Convolve::taps),
       bound(&Convolve::block_size, {.name = "block-size",
                                     .help = "The latency; larger blocks cost less",
                                     .unit = "samples",
                                     .range = {1, 1 << 20}}),
       bound(&Convolve::wet, {.name = "wet", .help = "The gain of the convolved signal", .range = kGain}),
       bound(&Convolve::dry, {.name = "dry", .help = "The gain of the input, which is added", .range = kGain}),
       bound(&Convolve::outputs, {.name = "outputs",
                                  .help = "The channels that a matrix of responses gives; 0 follows from their count",
                                  .range = {0, kMaxChannels}}),
       bound(&Convolve::tail, ringing_setting())},
      {{"taps", "The response, or a row of taps for each: one for each channel, or from each input to each output",
        set_responses}}};
}

Table table_of(const std::vector<std::vector<float>>& taps) {
  const std::size_t length = std::ranges::max_element(taps, {}, std::ranges::size)->size();
  require(length > 0 && length <= kMaxTableSide && length * taps.size() <= kMaxTableValues, "there are ", taps.size(),
          " responses of ", length, " taps: use 1 to ", kMaxTableSide, " taps, and at most ", kMaxTableValues,
          " in all");
  Table table{std::vector<std::complex<float>>(length * taps.size()), taps.size()};
  for (std::size_t response = 0; response < taps.size(); ++response) {
    for (std::size_t at = 0; const float tap : taps[response]) table.values[at++ * taps.size() + response] = tap;
  }
  return table;
}

// The taps become one table that all copies of the settings share, as they may be hundreds of megabytes.
void read_responses(Convolve& convolve, const Layout& input, TableFile& file) {
  if (convolve.responses && convolve.taps.empty() && convolve.location.empty()) return;
  require(convolve.taps.empty() || convolve.location.empty(), "taps and location are both set: keep one");
  require(!convolve.taps.empty() || !convolve.location.empty(), "a convolution has no response: set location or taps");
  const std::shared_ptr<const Table> known = file.table;
  file.read(std::exchange(convolve.location, ""), input.rate,
            {"location", "tap", "neither (taps,) nor (taps, channels)", true});
  convolve.responses = file.table ? file.table : std::make_shared<Table>(table_of(std::exchange(convolve.taps, {})));
  const auto is_finite = [](std::complex<float> tap) { return std::isfinite(tap.real()) && std::isfinite(tap.imag()); };
  if (convolve.responses == known || std::ranges::all_of(convolve.responses->values, is_finite)) return;
  file = {};
  throw SettingsError("a tap is not finite");
}

Frames blocks_of(const Convolve& convolve, const Signal& signal) {
  return {.signal = signal,
          .frame_size = convolve.block_size,
          .overlap = 0,
          .window = {WindowKind::rectangular},
          .center = false,
          .tail = Tail::pad};
}

Layout convolution_layout(const Convolve& convolve, const Layout& input) {
  const int size = convolve.block_size;
  require(input.content == Content::frames && input.dimensions == 1 && !input.iq &&
              input.window.kind == WindowKind::rectangular && input.x == Axis{size, size, size},
          "a convolution takes a real signal, which it cuts into blocks by itself: let it come first");
  return signal_layout(
      {.channels = Routing(convolve, static_cast<int>(input.rows_per_frame())).outputs(), .rate = input.rate});
}

Lowering refuse_to_lower(const Convolve& /*convolve*/, const Layout& /*input*/, const Layout& /*output*/) {
  throw SettingsError("a convolution keeps the signal's past: use a Stream");
}

Cadence convolution_cadence(const Convolve& convolve, const Layout& input, const Cadence& /*frames*/, Int64 length) {
  const bool rings_out = convolve.tail == Ringing::keep && length > 0;
  return {.count = length + (rings_out ? Routing(convolve, static_cast<int>(input.rows_per_frame())).length() - 1 : 0)};
}

}  // namespace

template <>
const StepDefinition<Convolve>& step_definition() {
  static const auto& definition = *new StepDefinition<Convolve>{.description = describe_convolve(),
                                                                .resolve = read_responses,
                                                                .layout = convolution_layout,
                                                                .lower = refuse_to_lower,
                                                                .accumulator = make_convolution_accumulator,
                                                                .cadence = convolution_cadence,
                                                                .framing = blocks_of};
  return definition;
}

}  // namespace spectral
