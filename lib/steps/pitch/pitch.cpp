#include "steps/pitch/pitch.h"

#include <algorithm>
#include <cmath>

#include "core/geometry.h"
#include "core/window.h"
#include "cpu/executable.h"
#include "steps/fft/fft.h"
#include "steps/frames/frames.h"
#include "steps/inverse/unfold.h"

namespace spectral {
namespace {

Description describe_pitch() {
  return {"pitch",
          "Finds the fundamental frequency of audio, by YIN",
          {bound(&Pitch::min_frequency, {.name = "min-frequency",
                                         .help = "The lowest pitch; a frame lasts about three of its periods",
                                         .unit = "Hz",
                                         .range = {1}}),
           bound(&Pitch::max_frequency, {.name = "max-frequency", .help = "The highest pitch", .unit = "Hz"}),
           bound(&Pitch::hop_size,
                 {.name = "hop-size", .help = "From frame to frame; 0 is 10 ms", .unit = "samples", .range = {0}}),
           bound(&Pitch::min_clarity, {.name = "min-clarity",
                                       .help = "A frame that is less periodic than this is unvoiced",
                                       .range = {0, 1},
                                       .change = Change::new_values}),
           bound(&Pitch::channels, {.name = "channels", .help = "all, mix for their mean, or a list such as 0,3"})}};
}

// Its sizes are the least that will do.
YinShape least_shape(const Pitch& pitch, int rate) {
  // Noise in fewer samples would often seem periodic.
  constexpr int kLeastSize = 256;
  check_band(pitch.min_frequency, pitch.max_frequency);
  const double longest = rate / pitch.min_frequency;
  require(longest >= 4 && longest <= kMaxFrameSize / 8.0, "min-frequency=", pitch.min_frequency,
          " does not suit a rate of ", rate, " Hz: use ", std::max(1.0, 8.0 * rate / kMaxFrameSize), " to ",
          rate / 4.0);
  YinShape shape{.size = std::max(kLeastSize, 2 * static_cast<int>(std::ceil(1.42 * longest))),
                 .min_lag = std::max(2, static_cast<int>(rate / pitch.max_frequency)),
                 .max_lag = static_cast<int>(std::ceil(longest))};
  shape.fft_size = shape.size + yin_lags(shape);
  return shape;
}

Frames frames_of_pitch(const Pitch& pitch, const Signal& signal) {
  YinShape shape = least_shape(pitch, signal.rate);
  shape.fft_size = quick_fft_size(shape.fft_size);
  // Three periods, or what room the transform has.
  shape.size = std::clamp(3 * shape.max_lag, shape.size, shape.fft_size - yin_lags(shape)) / 2 * 2;
  Frames frames{
      .signal = signal,
      .frame_size = shape.size,
      .hop_size = pitch.hop_size > 0 ? pitch.hop_size : std::max(1, static_cast<int>(std::lround(signal.rate / 100.0))),
      .fft_size = shape.fft_size,
      .window = {WindowKind::rectangular},
      .remove_mean = true};
  select_channels(frames, pitch.channels);
  return frames;
}

Layout pitch_layout(const Pitch& pitch, const Layout& input) {
  require(input.content == Content::frames && input.dimensions == 1 && !input.iq,
          "a pitch is of a real signal, which it cuts into frames by itself: let it come first");
  const YinShape shape = least_shape(pitch, input.rate);
  require(input.window.kind == WindowKind::rectangular && input.x.offset == 0 && input.x.size >= shape.size &&
              input.x.fft_size >= input.x.size + yin_lags(shape) && input.x.fft_size % 4 == 0,
          "a pitch takes frames of ", shape.size, " samples or more without a window, and ", yin_lags(shape),
          " zeros or more after them, up to a multiple of 4: let it choose them");
  Layout layout = input;
  layout.content = Content::peaks;
  layout.domain = Domain::pitch;
  layout.max_peaks = 1;
  layout.peak_extras = {PeakExtra::clarity};
  return layout;
}

Stage power_stage(const TransformShape& transform) {
  const UnfoldShape shape{{.transform = transform, .width = spectrum_width(transform)}, 1, 1};
  return {.row_bytes = Int64{4} * transform.width,
          .make_kernel = nullptr,
          .code = pointwise_code({"steps/pitch/pitch.cuh", text("PowerStep<", constant("UnfoldShape", shape), ">")},
                                 transform.width),
          .values = UnfoldValues{1 / static_cast<float>(transform.width)}};
}

std::vector<float> sinc_table() {
  constexpr double kBeta = 6;
  std::vector<float> table;
  for (int tap = -kSincReach; tap <= kSincReach; ++tap) {
    for (int point = 0; point < kSincPoints; ++point)
      table.push_back(static_cast<float>(windowed_sinc(tap + 1 - point * double{kSincStep}, kSincReach, kBeta)));
  }
  return table;
}

Stage yin_stage(const Pitch& pitch, const Layout& input) {
  constexpr int kRegisters = 8;
  YinShape shape = least_shape(pitch, input.rate);
  shape.size = input.x.size;
  shape.fft_size = input.x.fft_size;
  const auto values_for = [rate = static_cast<float>(input.rate)](const Step& step) {
    const auto& own = std::get<Pitch>(step);
    return YinValues{nullptr, rate, static_cast<float>(own.min_frequency),
                     static_cast<float>(std::min<double>(own.max_frequency, rate)),
                     static_cast<float>(1 - own.min_clarity)};
  };
  StageCode code{{"steps/pitch/pitch.cuh", text("YinStep<", constant("YinShape", shape), ">")},
                 shape.fft_size / 2 + 1,
                 team_of(256)};
  code.loop_registers = kRegisters;
  return {.row_bytes = Int64{4} * kPitchFloats,
          .make_kernel = [shape] { return cpu::make_kernel(shape); },
          .code = std::move(code),
          .values = values_for(pitch),
          .values_for = values_for,
          .table = std::make_shared<std::vector<float>>(sinc_table()),
          .reads_source = true};
}

Lowering lower_pitch(const Pitch& pitch, const Layout& input, const Layout& /*output*/) {
  const TransformShape transform = transform_shape(input);
  Stage second = transform_stage(transform);
  second.make_kernel = nullptr;
  return {{transform_stage(transform), power_stage(transform), std::move(second), yin_stage(pitch, input)}};
}

}  // namespace

template <>
const StepDefinition<Pitch>& step_definition() {
  static const auto& definition = *new StepDefinition<Pitch>{
      .description = describe_pitch(), .layout = pitch_layout, .lower = lower_pitch, .framing = frames_of_pitch};
  return definition;
}

}  // namespace spectral
