#include "steps/overlap_add/overlap_add.h"

#include <numeric>

#include "stream/accumulator.h"
#include "stream/pictures.h"

namespace spectral {
namespace {

Description describe_overlap_add() {
  return {"overlap-add",
          "Puts frames or tiles back into the audio or video that they came from",
          {bound(&OverlapAdd::tail, ringing_setting())}};
}

Layout overlap_add_layout(const OverlapAdd& /*settings*/, const Layout& input) {
  require(input.content == Content::frames, "an overlap-add takes frames or tiles: put an inverse FFT before it");
  return {.content = Content::samples, .dimensions = input.dimensions};
}

Lowering refuse_a_plan(const OverlapAdd& /*settings*/, const Layout& /*input*/, const Layout& /*output*/) {
  throw SettingsError("an overlap-add needs its source: use a Stream, SignalOverlapAdd or PictureOverlapAdd");
}

Layout layout_of_source(const OverlapAdd& settings, const Source& source, const Layout& input) {
  if (const auto* frames = std::get_if<Frames>(&source)) return signal_layout(frames->signal);
  if (const auto* tiles = std::get_if<Tiles>(&source)) return picture_layout(dense_arrangement(tiles->picture).bytes);
  return overlap_add_layout(settings, input);
}

Cadence cadence_of_source(const OverlapAdd& settings, const Layout& input, const Cadence& /*frames*/, Int64 length) {
  const bool rings_out = settings.tail == Ringing::keep && input.dimensions == 1 && input.taps > 0 && length > 0;
  return {.count = length + (rings_out ? input.taps - 1 : 0)};
}

}  // namespace

Setting ringing_setting() {
  return {.name = "tail",
          .help = "What becomes of a FIR filter's response past the source's end",
          .choices = {"Ringing", {{"drop", "The output is as long as the source"}, {"keep", "The filter rings out"}}},
          .change = Change::new_values};
}

PassCode overlap_add_code(const SignalSumShape& shape) {
  return {"steps/overlap_add/overlap_add.cuh", "SignalSumArgs",
          text("overlap_add_signal<", constant("SignalSumShape", shape), ">(source)"), kSumThreads};
}

PassCode overlap_add_code(const PictureSumShape& shape) {
  return {"steps/overlap_add/overlap_add.cuh", "PictureSumArgs",
          text("overlap_add_picture<", constant("PictureSumShape", shape), ">(source)"), kSumThreads};
}

Layout signal_layout(const Signal& signal) {
  using enum ElementType;
  constexpr std::array kInOrderOfSampleFormat{uint8, int8, int16, int24, int24_in_32, int32, float32, float64};
  std::vector<int> channels(signal.channels);
  std::iota(channels.begin(), channels.end(), 0);
  return {.content = Content::samples,
          .grids = {{.components = std::move(channels)}},
          .rate = signal.rate,
          .row_type = ArrayType{kInOrderOfSampleFormat.at(static_cast<std::size_t>(signal.format))}};
}

template <>
const StepDefinition<OverlapAdd>& step_definition() {
  static const auto& definition = *new StepDefinition<OverlapAdd>{.description = describe_overlap_add(),
                                                                  .layout = overlap_add_layout,
                                                                  .lower = refuse_a_plan,
                                                                  .accumulator = make_overlap_add_accumulator,
                                                                  .streamed_layout = layout_of_source,
                                                                  .cadence = cadence_of_source};
  return definition;
}

}  // namespace spectral
