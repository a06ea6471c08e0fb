#include "steps/peaks/peaks.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/geometry.h"
#include "core/window.h"
#include "spectral/require.h"
#include "steps/fft/fft.h"

namespace spectral {
namespace {

// With neighbours no lower than 20 dB under a bin, the parabola rises at most 2.5 dB above it along one axis.
constexpr double kMaxRiseDb = 2.501;

double db_to_power(double db) { return std::pow(10.0, db / 10); }

float saturated(double value, double lowest = -std::numeric_limits<float>::max()) {
  return static_cast<float>(std::clamp<double>(value, lowest, std::numeric_limits<float>::max()));
}

}  // namespace

Layout step_layout(const Peaks& peaks, const Layout& input) {
  require(input.content == Content::bins, "a peak search takes bins: put an FFT before it");
  require(input.domain == Domain::spectrum || input.domain == Domain::correlation,
          "mel bands have no peaks with a frequency: put cudapeak before cudamel, behind a tee");
  require(peaks.max_lag >= 0, "max-lag=", peaks.max_lag, " is negative: use 0 or more");
  require(input.domain == Domain::correlation || std::isinf(peaks.max_lag), "max-lag=", peaks.max_lag,
          " applies to correlations only: use max-frequency");
  require(input.domain == Domain::spectrum ||
              (peaks.prominence == 0 && std::isinf(peaks.min_frequency) && std::isinf(peaks.max_frequency)),
          "prominence, min-frequency and max-frequency apply to spectra only: use threshold and max-lag, or set the "
          "band on cudafft");
  require(input.output != Output::phase,
          "the input has output=phase, which has no peaks: set output to complex, magnitude, power or db on cudafft");
  require(peaks.max_peaks >= 1 && peaks.max_peaks <= kMaxPeaks, "max-peaks=", peaks.max_peaks,
          " is out of range: use 1 to ", kMaxPeaks);
  require(!std::isnan(peaks.threshold), "threshold is not a number");
  require(peaks.prominence >= 0, "prominence=", peaks.prominence, " is negative: use 0 dB or more");
  require(peaks.prominence == 0 || input.dimensions == 1, "prominence=", peaks.prominence,
          " applies to 1-D spectra only: use 0, and threshold or min-distance");
  require(peaks.min_distance >= 0, "min-distance=", peaks.min_distance, " is negative: use 0 or more");
  check_band(peaks.min_frequency, peaks.max_frequency);
  Layout layout = input;
  layout.content = Content::peaks;
  layout.max_peaks = peaks.max_peaks;
  return layout;
}

PeakStage peak_stage(const Peaks& peaks, const Layout& input) {
  const BinStage bins = describe_bins(input);
  const double full_scale_bin = bins.values.gain * window_sums(input).values / (input.iq ? 1 : 2);
  const double level_offset_db = -20 * std::log10(std::abs(full_scale_bin));
  const double self_conjugate_gain = bins.values.gain / bins.values.self_conjugate_gain;
  const double hz_per_bin = input.dimensions == 1 ? static_cast<double>(input.rate) / input.x.fft_size : 1;
  const bool interpolate = peaks.interpolation == Interpolation::parabolic;
  const auto band_edge = [&](double frequency) {
    return saturated(input.dimensions == 1 ? (frequency - input.center_frequency) / hz_per_bin
                                           : frequency * std::abs(frequency));
  };
  const double least_share = db_to_power(interpolate ? -kMaxRiseDb * input.dimensions : 0);
  // Far enough above the denormal numbers that a share of it is none.
  const float threshold_power = saturated(db_to_power(peaks.threshold - level_offset_db), 1e-36);
  const double floor_power = input.output == Output::db ? db_to_power(input.min_db) * (1 + 2 * kLevelShare) : 0;
  return {{.bins = bins.shape,
           .dimensions = input.dimensions,
           .center_x = input.x.offset + input.x.size / 2,
           .center_y = input.y.offset + input.y.size / 2,
           .max_peaks = peaks.max_peaks},
          {.self_conjugate_power = static_cast<float>(self_conjugate_gain * self_conjugate_gain),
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
           .ignore_dc = peaks.ignore_dc}};
}

}  // namespace spectral
