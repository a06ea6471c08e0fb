#include "support/checks.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace spectral::test {
namespace {

using ::testing::AssertionFailure;
using ::testing::AssertionResult;
using ::testing::AssertionSuccess;

AssertionResult within(std::span<const float> actual, std::span<const double> expected, double tolerance) {
  if (actual.size() != expected.size())
    return AssertionFailure() << actual.size() << " floats, not " << expected.size();
  const double error = relative_error(actual, expected);
  return error <= tolerance ? AssertionSuccess() : AssertionFailure() << "relative error " << error;
}

double apart(double a, double b, double period) { return std::abs(std::remainder(a - b, period)); }

}  // namespace

AssertionResult matches_frames(std::span<const float> actual, const Table& frames) {
  return within(actual, flatten(frames.rows, frames.iq), kFftTolerance);
}

AssertionResult matches_bins(std::span<const float> actual, const Table& spectra, const Fft& fft) {
  const std::vector<double> expected = flatten(reference_bins(spectra, fft), fft.output == Output::complex);
  const bool pointwise = fft.output == Output::db || fft.output == Output::phase;
  if (!pointwise || actual.size() != expected.size()) return within(actual, expected, kFftTolerance);

  // 0.01 dB, or the same error as an angle, for bins within 80 dB of their row's highest.
  Fft as_power = fft;
  as_power.output = Output::power;
  std::size_t at = 0;
  for (const Row& powers : reference_bins(spectra, as_power)) {
    const double highest = std::ranges::max(powers, {}, [](Value power) { return power.real(); }).real();
    for (const Value power : powers) {
      const double error = fft.output == Output::db ? std::abs(actual[at] - expected[at]) / 0.01
                                                    : apart(actual[at], expected[at], 2 * std::numbers::pi) / 0.00115;
      if (std::isnan(error) || (power.real() > highest * 1e-8 && error > 1)) {
        return AssertionFailure() << "value " << at << " is " << actual[at] << ", not " << expected[at];
      }
      ++at;
    }
  }
  return AssertionSuccess();
}

AssertionResult matches_peaks(std::span<const float> actual, const Table& spectra, const Fft& fft, const Peaks& peaks) {
  const std::vector<std::array<double, 4>> expected = reference_peaks(spectra, fft, peaks);
  if (actual.size() != 4 * expected.size())
    return AssertionFailure() << actual.size() / 4 << " slots, not " << expected.size();
  const std::array periods{spectra.rate, 1.0, 1e9, 2 * std::numbers::pi};
  const std::array tolerances{0.002 * spectra.rate / spectra.width, 0.002 / spectra.height, 0.01, 0.00115};
  for (std::size_t at = 0; at < actual.size(); ++at) {
    const double value = expected[at / 4][at % 4];
    // Past bin 11000, the three roundings of a frequency in single precision come to more than the tolerance.
    const double tolerance = std::max(tolerances[at % 4], 3 * 0x1p-24 * std::abs(value));
    if (std::isnan(value) ? std::isnan(actual[at]) : apart(actual[at], value, periods[at % 4]) <= tolerance) continue;
    return AssertionFailure() << "row " << at / 4 / peaks.max_peaks << " rank " << at / 4 % peaks.max_peaks << " is "
                              << ::testing::PrintToString(std::vector(&actual[at / 4 * 4], &actual[at / 4 * 4] + 4))
                              << ", not " << ::testing::PrintToString(expected[at / 4]);
  }
  return AssertionSuccess();
}

}  // namespace spectral::test
