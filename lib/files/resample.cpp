// Brings an impulse response to another rate.
#include <algorithm>
#include <numeric>

#include "core/portable.h"
#include "core/window.h"
#include "files/table.h"
#include "spectral/require.h"

namespace spectral {

// Flat to 95% of the lower rate's band, and 100 dB down from 105% on.
Table resampled_taps(const Table& sound, int rate) {
  constexpr double kReach = 64;
  constexpr double kBeta = 10;
  const Int64 up = rate / std::gcd(rate, sound.rate);
  const Int64 down = sound.rate / std::gcd(rate, sound.rate);
  const auto length = static_cast<Int64>(sound.rows());
  const auto channels = static_cast<Int64>(sound.columns);
  const Int64 count = divide_up(length * up, down);
  require(count <= static_cast<Int64>(kMaxTableSide) && count * channels <= kMaxTableValues, "at ", rate, " Hz it has ",
          channels, " channels of ", count, " taps, and the limits are ", kMaxTableSide, " taps and ", kMaxTableValues,
          " in all");
  const double band = std::min(1.0, 1.0 * rate / sound.rate);
  const auto reach = std::min(static_cast<Int64>(kReach / band) + 1, length);
  Table taps{.values = std::vector<std::complex<float>>(count * channels), .columns = sound.columns, .rate = rate};
  std::vector<float> weights(2 * reach + 1);
  // Taps that lie `up` apart have the same weights.
  for (Int64 phase = 0; phase < std::min(up, count); ++phase) {
    const double fraction = static_cast<double>(phase * down % up) / static_cast<double>(up);
    for (Int64 at = -reach; at <= reach; ++at) {
      const double distance = (static_cast<double>(at) - fraction) * band;
      weights[at + reach] = static_cast<float>(band * sound.rate / rate * windowed_sinc(distance, kReach, kBeta));
    }
    for (Int64 tap = phase; tap < count; tap += up) {
      const Int64 nearest = tap * down / up;
      for (Int64 from = std::max<Int64>(nearest - reach, 0); from <= std::min(nearest + reach, length - 1); ++from) {
        for (Int64 channel = 0; channel < channels; ++channel)
          taps.values[tap * channels + channel] +=
              weights[from - nearest + reach] * sound.values[from * channels + channel];
      }
    }
  }
  return taps;
}

}  // namespace spectral
