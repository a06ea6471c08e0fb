#include "steps/average/average.h"

#include <algorithm>

#include "core/geometry.h"
#include "cpu/executable.h"
#include "stream/accumulator.h"

namespace spectral {
namespace {

Description describe_average() {
  return {
      "average",
      "Averages the power of spectra, or correlations, over time",
      {bound(&Average::mode, {.name = "mode",
                              .help = "The kind of average",
                              .choices = {"AverageMode",
                                          {{"mean", "The mean of each period, as in Welch's method"},
                                           {"max", "The maximum of each period"},
                                           {"exponential", "Starts from the first frame, and goes on across periods"},
                                           {"min", "The minimum of each period"},
                                           {"median", "The median of each period, within 0.1 dB"}}}}),
       bound(&Average::alpha, {.name = "alpha",
                               .help = "The weight of each new frame in an exponential average",
                               .range = {0, 1, true},
                               .change = Change::new_values}),
       bound(&Average::frames, {.name = "frames",
                                .help = "Frames for each output; 0 sets no limit",
                                .range = {0},
                                .change = Change::new_values})}};
}

Layout average_layout(const Average& average, const Layout& input) {
  require(input.content == Content::bins, "an average takes bins: put an FFT before it");
  require(input.output != Output::phase,
          "phases have no average: set output to complex, magnitude, power or db on cudafft");
  Layout layout = input;
  if (has_powers(input)) layout.output = Output::power;
  require(!is_extreme(average.mode) || !layout.is_complex(), "mode=", average.mode == AverageMode::max ? "max" : "min",
          " takes no correlations of IQ, and no cross spectra: use mean or exponential");
  if (average.mode == AverageMode::median) check_median(average, layout);
  layout.is_counted = true;
  layout.average = average.mode;
  return layout;
}

Lowering lower_average(const Average& average, const Layout& input, const Layout& output) {
  constexpr int kLoopRegisters = 40;
  require(average.mode != AverageMode::median, "mode=median keeps its frames: use a Stream");
  const FoldShape shape = fold_shape(average, input);
  return {.stages = {{.row_bytes = output.row_bytes(),
                      .make_kernel = [shape] { return cpu::make_kernel(shape); },
                      .code = {{"steps/average/fold.cuh", text("FoldStep<", constant("FoldShape", shape), ">")},
                               0,
                               std::nullopt,
                               shape.length + 1,
                               shape.is_complex_correlation == 0,
                               kLoopRegisters,
                               false,
                               summing_survey(shape.length)},
                      .values = fold_values(average),
                      .values_for = [](const Step& step) { return fold_values(std::get<Average>(step)); }}},
          .wrap = [shape, rows = output.rows_per_frame()](auto inner, const Program& program, const auto& gpu) {
            return with_joining(std::move(inner), program, shape, rows, gpu);
          }};
}

std::unique_ptr<Accumulator> accumulator_for(const Average& average, const Layout& /*input*/) {
  return average.mode == AverageMode::median ? make_median_accumulator() : make_average_accumulator();
}

Layout streamed_average_layout(const Average& /*average*/, const Source& /*source*/, const Layout& input) {
  return averaged_layout(input);
}

Cadence average_cadence(const Average& average, const Layout& /*input*/, const Cadence& frames, Int64 /*length*/) {
  const Int64 period = average.frames > 0 ? average.frames : std::max<Int64>(frames.count, 1);
  return {frames.first, frames.stride * period, divide_up(frames.count, period)};
}

class UncountKernel final : public cpu::Kernel {
 public:
  void run(const void* values, cpu::RowSpan<const float> in, cpu::RowSpan<float> out, int count) override {
    const auto& own = *static_cast<const UncountValues*>(values);
    for (int row = 0; row < count; ++row) {
      for (int at = 0; at < own.length; ++at) out[row][at] = uncounted(own, in[row], at);
    }
  }
};

}  // namespace

FoldShape fold_shape(const Average& average, const Layout& input) {
  const Layout output = average_layout(average, input);
  return {static_cast<int>(output.row_bytes() / 4 - 1), has_powers(input) ? input.output : Output::power, average.mode,
          output.is_complex()};
}

FoldValues fold_values(const Average& average) {
  return {static_cast<float>(average.alpha),
          static_cast<float>(std::max(std::log1p(-average.alpha) / std::log(2.0), -1e4))};
}

Layout averaged_layout(const Layout& input) {
  Layout layout = input;
  if (layout.domain == Domain::spectrum && layout.output == Output::complex) layout.output = Output::power;
  return layout;
}

Stage uncounting_stage(const Layout& counted) {
  const auto length = static_cast<int>(counted.row_bytes() / 4 - 1);
  return {.row_bytes = Int64{4} * length,
          .make_kernel = [] { return std::make_unique<UncountKernel>(); },
          .code = {{"steps/average/fold.cuh", "UncountStep"}, 0, std::nullopt, length, false},
          .values = UncountValues{length, counted.average}};
}

template <>
const StepDefinition<Average>& step_definition() {
  static const auto& definition = *new StepDefinition<Average>{.description = describe_average(),
                                                               .layout = average_layout,
                                                               .lower = lower_average,
                                                               .accumulator = accumulator_for,
                                                               .streamed_layout = streamed_average_layout,
                                                               .cadence = average_cadence};
  return definition;
}

}  // namespace spectral
