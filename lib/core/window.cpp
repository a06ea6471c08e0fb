#include "core/window.h"

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <span>

#include "core/portable.h"
#include "spectral/require.h"

namespace spectral {
namespace {

// Past this, the Bessel function overflows a double.
constexpr double kMaxKaiserBeta = 700;

double cosine_sum(std::initializer_list<double> terms, double position) {
  double sum = 0;
  int order = 0;
  for (const double term : terms) sum += term * std::cos(2 * kPi * order++ * position);
  return sum;
}

// By its series. std::cyl_bessel_i is not safe in threads: it calls lgamma(), which writes to a global.
double bessel_i0(double x) {
  double sum = 1;
  double term = 1;
  for (int order = 1; term > 1e-17 * sum; ++order) sum += term *= x * x / (4.0 * order * order);
  return sum;
}

double window_value(const Window& window, int index, int size) {
  if (size == 1 && window.kind != WindowKind::custom) return 1;
  const double position = static_cast<double>(index) / (window.symmetric ? size - 1 : size);
  switch (window.kind) {
    case WindowKind::rectangular: return 1;
    case WindowKind::hann: return cosine_sum({0.5, -0.5}, position);
    case WindowKind::hamming: return cosine_sum({0.54, -0.46}, position);
    case WindowKind::optimal_hamming: return cosine_sum({0.53836, -0.46164}, position);
    case WindowKind::blackman: return cosine_sum({0.42, -0.5, 0.08}, position);
    case WindowKind::blackman_harris: return cosine_sum({0.35875, -0.48829, 0.14128, -0.01168}, position);
    case WindowKind::flattop:
      return cosine_sum({0.21557895, -0.41663158, 0.277263158, -0.083578947, 0.006947368}, position);
    case WindowKind::kaiser:
      return bessel_i0(window.parameter * 2 * std::sqrt(position * (1 - position))) / bessel_i0(window.parameter);
    case WindowKind::tukey: {
      const double from_edge = std::min(position, 1 - position);
      return 2 * from_edge >= window.parameter ? 1 : cosine_sum({0.5, -0.5}, from_edge / window.parameter);
    }
    case WindowKind::sine: return std::sin(kPi * (index + 0.5) / size);
    case WindowKind::custom: return window.values[index];
    case WindowKind::povey: return std::pow(cosine_sum({0.5, -0.5}, position), 0.85);
  }
  throw SettingsError("window is of no known kind");
}

}  // namespace

Window resolve(Window window) {
  if (window.kind == WindowKind::custom) {
    require(std::ranges::all_of(window.values, [](float value) { return std::isfinite(value); }),
            "a value of the window is not finite");
    return {window.kind, 0, std::move(window.values)};
  }
  require(window.values.empty(), "only a custom window has values");
  window.symmetric |= window.kind == WindowKind::povey;
  const bool kaiser = window.kind == WindowKind::kaiser;
  if (!kaiser && window.kind != WindowKind::tukey) return {window.kind, 0, {}, window.symmetric};
  if (window.parameter == -1) window.parameter = kaiser ? 8.6 : 0.5;
  const double most = kaiser ? kMaxKaiserBeta : 1;
  require(window.parameter >= 0 && window.parameter <= most, "window-param=", window.parameter,
          " does not suit window=", kaiser ? "kaiser" : "tukey", ": use 0 to ", most);
  return window;
}

void check_window_size(const Window& window, int size) {
  require(window.kind != WindowKind::custom || std::ssize(window.values) == size, "the window has ",
          window.values.size(), " values, and frame-size is ", size, ": make them equal");
}

Setting window_kind_setting() {
  return {.name = "window",
          .help = "The window",
          .choices = {"WindowKind",
                      {{"hann", "Hann: the usual choice"},
                       {"rectangular", "No window: the sharpest peaks, and the most leakage"},
                       {"hamming", "Hamming: a lower first sidelobe than Hann's"},
                       {"blackman", "Blackman: sidelobes under -58 dB"},
                       {"blackman-harris", "Blackman-Harris: sidelobes under -92 dB"},
                       {"flattop", "Flat top: true levels between bins"},
                       {"kaiser", "Kaiser, with window-param as beta"},
                       {"tukey", "Tukey: flat, with the share window-param tapered"},
                       {"sine", "Half a period of a sine"},
                       {"povey", "Kaldi's: a symmetric Hann window to the power of 0.85",
                        static_cast<int>(WindowKind::povey)}}}};
}

Setting window_parameter_setting() {
  return {.name = "window-param", .help = "Kaiser's beta, 0 to 700, or Tukey's alpha, 0 to 1; -1 is 8.6 and 0.5"};
}

std::vector<float> window_table(const Window& window, int size, double gain) {
  std::vector<float> table(size);
  for (int index = 0; index < size; ++index)
    table[index] = static_cast<float>(gain * window_value(window, index, size));
  return table;
}

double highest_weight(const std::vector<float>& window, int step) {
  std::vector<double> sums(std::min<std::size_t>(step, window.size()));
  for (std::size_t at = 0; at < window.size(); ++at) sums[at % step] += double{window[at]} * window[at];
  return std::ranges::max(sums);
}

double windowed_sinc(double distance, double reach, double beta) {
  if (std::abs(distance) >= reach) return 0;
  const double sinc = distance == 0 ? 1 : std::sin(kPi * distance) / (kPi * distance);
  return sinc * bessel_i0(beta * std::sqrt(1 - std::pow(distance / reach, 2))) / bessel_i0(beta);
}

WindowSums window_sums(const Layout& layout) {
  WindowSums row;
  const int sizes[] = {layout.x.size, layout.y.size};
  for (const int size : std::span(sizes).first(layout.dimensions)) {
    WindowSums axis{0, 0};
    for (int index = 0; index < size; ++index) {
      const double value = window_value(layout.window, index, size);
      axis.values += value;
      axis.squares += value * value;
    }
    row.values *= axis.values;
    row.squares *= axis.squares;
  }
  return row;
}

}  // namespace spectral
