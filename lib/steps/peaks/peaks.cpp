#include "steps/peaks/peaks.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "core/geometry.h"
#include "core/window.h"
#include "cpu/executable.h"
#include "steps/fft/fft.h"
#include "steps/peaks/workspace.h"

namespace spectral {
namespace {

// With neighbours no lower than 20 dB under a bin, the parabola rises at most 2.5 dB above it along one axis.
constexpr double kMaxRiseDb = 2.501;

double db_to_power(double db) { return std::exp(db * (std::numbers::ln10 / 10)); }

float saturated(double value, double lowest = -std::numeric_limits<float>::max()) {
  return static_cast<float>(std::clamp<double>(value, lowest, std::numeric_limits<float>::max()));
}

Description describe_peaks() {
  using enum Change;
  constexpr const char* kFrequency = "Hz or cycles a pixel";
  return {
      "peaks",
      "Finds the strongest peaks of each spectrum or correlation",
      {bound(&Peaks::max_peaks, {.name = "max-peaks", .help = "Peaks a row", .range = {1, kMaxPeaks}}),
       bound(&Peaks::threshold, {.name = "threshold",
                                 .help = "The lowest level of a peak, or for a correlation its lowest height",
                                 .unit = "dBFS",
                                 .change = each_frame}),
       bound(&Peaks::prominence, {.name = "prominence",
                                  .help = "How far a peak of a 1-D spectrum stands out, as SciPy measures it",
                                  .unit = "dB",
                                  .range = {0},
                                  .change = new_values}),
       bound(&Peaks::min_distance, {.name = "min-distance",
                                    .help = "The least distance between peaks",
                                    .unit = "bins",
                                    .range = {0},
                                    .change = new_values}),
       bound(&Peaks::min_frequency, {.name = "min-frequency",
                                     .help = "The lowest frequency of a peak",
                                     .unit = kFrequency,
                                     .change = each_frame}),
       bound(&Peaks::max_frequency, {.name = "max-frequency",
                                     .help = "The highest frequency of a peak",
                                     .unit = kFrequency,
                                     .change = each_frame}),
       bound(&Peaks::max_lag, {.name = "max-lag",
                               .help = "The longest lag of a correlation's peak",
                               .unit = "seconds or pixels",
                               .range = {0},
                               .change = each_frame}),
       bound(&Peaks::interpolation,
             {.name = "interpolation",
              .help = "How a peak is placed between bins",
              .choices = {"Interpolation",
                          {{"parabolic", "At the top of a parabola through three bins"},
                           {"none", "At its bin"},
                           {"gaussian", "At the top of a Gaussian through three bins, which suits particles"},
                           {.name = "dft",
                            .help = "At the top of a correlation that is upsampled around the peak",
                            .is_compiled = true}}},
              .change = new_values}),
       bound(&Peaks::ignore_dc,
             {.name = "ignore-dc", .help = "Bin 0 of a real spectrum is never a peak", .change = new_values}),
       bound(&Peaks::snr,
             {.name = "snr",
              .help = "How far a peak of a 1-D spectrum lies over the floor around it; any but -inf adds the value snr",
              .unit = "dB",
              .change = new_values}),
       bound(&Peaks::floor_bins, {.name = "floor-bins",
                                  .help = "On each side of a peak, so many unpadded bins make the floor for snr",
                                  .range = {1, 4096}}),
       bound(&Peaks::ratio,
             {.name = "ratio",
              .help = "Add the value ratio: the height of a correlation's first peak over its second's"})}};
}

void check_peak_values(const Peaks& peaks, const Layout& input) {
  require(input.domain == Domain::correlation || std::isinf(peaks.max_lag), "max-lag=", peaks.max_lag,
          " applies to correlations only: use max-frequency");
  require(input.domain == Domain::spectrum ||
              (peaks.prominence == 0 && std::isinf(peaks.min_frequency) && std::isinf(peaks.max_frequency)),
          "prominence, min-frequency and max-frequency apply to spectra only: use threshold and max-lag, or set the "
          "band on cudafft");
  require(peaks.prominence == 0 || input.dimensions == 1, "prominence=", peaks.prominence,
          " applies to 1-D spectra only: use 0, and threshold or min-distance");
  check_band(peaks.min_frequency, peaks.max_frequency);
}

bool has_snr(const Peaks& peaks) { return peaks.snr > -HUGE_VAL; }

FloorShape floor_shape(const Peaks& peaks, const Layout& input) {
  if (!has_snr(peaks)) return {};
  return {peaks.floor_bins, static_cast<int>(std::lround(1.0 * input.x.fft_size / input.x.size))};
}

Layout peaks_layout(const Peaks& peaks, const Layout& input) {
  require(input.content == Content::bins, "a peak search takes bins: put an FFT before it");
  require(input.domain != Domain::cross_spectrum,
          "a peak search takes no cross spectra: set output=correlation on cudacorrelate");
  require(input.domain == Domain::spectrum || input.domain == Domain::correlation,
          "mel bands and other bands have no peaks with a frequency: put cudapeak before cudamel or the like, behind a "
          "tee");
  require(input.output != Output::phase,
          "the input has output=phase, which has no peaks: set output to complex, magnitude, power or db on cudafft");
  Layout layout = input;
  layout.content = Content::peaks;
  layout.max_peaks = peaks.max_peaks;
  require(input.domain == Domain::correlation || !peaks.ratio,
          "ratio=true applies to correlations only: use max-peaks=2");
  require(input.domain == Domain::correlation || peaks.interpolation != Interpolation::dft,
          "interpolation=dft applies to correlations only: pad the frames or tiles with zeros instead");
  if (peaks.ratio) layout.peak_extras = {PeakExtra::ratio};
  if (!has_snr(peaks)) return layout;
  require(input.domain == Domain::spectrum && input.dimensions == 1, "snr=", peaks.snr,
          " applies to 1-D spectra only: use threshold");
  const int least = 2 * (kGuardCells + 1) * floor_shape(peaks, input).stride + 1;
  require(input.bins >= least, "snr=", peaks.snr, " needs ", least, " bins to find a floor, and the input has ",
          input.bins);
  layout.peak_extras = {PeakExtra::snr};
  return layout;
}

// `level_offset_db` turns a bin's power into dBFS.
PeakValues peak_values(const Peaks& peaks, const Layout& input, const Bins& bins, double level_offset_db) {
  const double self_conjugate_gain = bins.values.gain / bins.values.self_conjugate_gain;
  const double hz_per_bin = input.dimensions == 1 ? static_cast<double>(input.rate) / input.x.fft_size : 1;
  const bool interpolate = peaks.interpolation != Interpolation::none;
  const auto band_edge = [&](double frequency) {
    return saturated(input.dimensions == 1 ? (frequency - input.center_frequency) / hz_per_bin
                                           : frequency * std::abs(frequency));
  };
  const double least_share = db_to_power(interpolate ? -kMaxRiseDb * input.dimensions : 0);
  // Far enough above the denormal numbers that a share of it is none.
  const float threshold_power = saturated(db_to_power(peaks.threshold - level_offset_db), 1e-36);
  const double floor_power = input.output == Output::db ? db_to_power(input.min_db) * (1 + 2 * kLevelShare) : 0;
  return {.self_conjugate_power = static_cast<float>(self_conjugate_gain * self_conjugate_gain),
          .min_db = bins.values.min_db,
          .level_offset_db = static_cast<float>(level_offset_db),
          .threshold_power = threshold_power,
          .plateau_floor = saturated(std::max(threshold_power * least_share * (1 - 2 * kLevelShare), floor_power)),
          .min_frequency = band_edge(peaks.min_frequency),
          .max_frequency = band_edge(peaks.max_frequency),
          .hz_per_bin = static_cast<float>(hz_per_bin),
          .prominence_ratio = static_cast<float>(db_to_power(-peaks.prominence)),
          .least_share = static_cast<float>(least_share),
          .min_distance = peaks.min_distance,
          .interpolate = interpolate,
          .ignore_dc = peaks.ignore_dc,
          .floor_share = saturated(db_to_power(-peaks.snr))};
}

// As a kernel of its own, the search needs only `taken` complex values, for the peaks so far.
StageCode search_code(KernelCode type, int length, int staged, int taken, int segments, int note_bytes) {
  constexpr int kSurveyWarps = 4;
  StageCode code{std::move(type), staged + taken, reading_team(length)};
  if (is_surveyed(length)) {
    code.team = team_of(std::clamp(segments / 4, 32, 512));
    code.survey = {{.size = 32 * kSurveyWarps,
                    .warps = kSurveyWarps,
                    .parts = divide_up(segments, kSurveyWarps),
                    .runs_backwards = 1},
                   Int64{note_bytes} * segments};
  }
  code.team->pitch = taken;
  return code;
}

Stage spectrum_search(const Peaks& peaks, const Layout& input) {
  const Bins bins = describe_bins(input);
  const double full_scale_bin = bins.values.gain * window_sums(input).values / (input.iq ? 1 : 2);
  const PeakShape shape{.bins = bins.shape,
                        .dimensions = input.dimensions,
                        .center_x = input.x.offset + input.x.size / 2,
                        .center_y = input.y.offset + input.y.size / 2,
                        .max_peaks = peaks.max_peaks,
                        .floor = floor_shape(peaks, input)};
  const int length = row_bins(bins.shape);
  return {.make_kernel = [shape] { return cpu::make_kernel(shape); },
          .code = search_code({"steps/peaks/peaks.cuh", text("PeakStep<", constant("PeakShape", shape), ">")}, length,
                              length + batch_values(shape), taken_values(shape),
                              segment_count(length, strip_pitch(shape)), 4),
          .values_for = [=, offset = -20 * std::log10(std::abs(full_scale_bin))](
                            const Step& step) { return peak_values(std::get<Peaks>(step), input, bins, offset); }};
}

Stage correlation_search(const Peaks& peaks, const Layout& input) {
  const CorrelationPeakShape shape{input.x.fft_size,
                                   input.y.fft_size,
                                   input.iq,
                                   input.weighting == Weighting::phase,
                                   peaks.max_peaks,
                                   peaks.ratio,
                                   peaks.interpolation == Interpolation::dft};
  const int length = shape.width * shape.height;
  return {.make_kernel = [shape] { return cpu::make_kernel(shape); },
          .code = search_code({"steps/peaks/correlation.cuh",
                               text("CorrelationPeakStep<", constant("CorrelationPeakShape", shape), ">")},
                              length, divide_up((shape.width | 1) * shape.height, input.iq ? 1 : 2),
                              divide_up(std::min(shape.max_peaks, length), 2), segment_count(length, kSegmentSide), 8),
          .values_for =
              [rate = input.rate](const Step& step) {
                const auto& own = std::get<Peaks>(step);
                const double lag = std::min(own.max_lag * rate, 1e9);
                return CorrelationPeakValues{static_cast<float>(std::clamp(own.threshold, -1e30, 1e30)),
                                             static_cast<float>(lag * lag), 1 / static_cast<float>(rate),
                                             own.min_distance, own.interpolation};
              }};
}

Lowering lower_peaks(const Peaks& peaks, const Layout& input, const Layout& output) {
  Stage stage = input.domain == Domain::correlation ? correlation_search(peaks, input) : spectrum_search(peaks, input);
  stage.row_bytes = output.row_bytes();
  stage.values = stage.values_for(peaks);
  stage.cpu_heap_bytes = 3 * input.row_bytes();
  return {{std::move(stage)}};
}

}  // namespace

template <>
const StepDefinition<Peaks>& step_definition() {
  static const auto& definition = *new StepDefinition<Peaks>{
      .description = describe_peaks(), .check_values = check_peak_values, .layout = peaks_layout, .lower = lower_peaks};
  return definition;
}

}  // namespace spectral
