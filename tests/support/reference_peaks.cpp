// Peaks by brute force over the whole two-sided spectrum.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>
#include <tuple>

#include "support/reference.h"

namespace spectral::test {
namespace {

struct Peak {
  int column;
  int line;
  std::array<double, 4> slot;
};

int wrapped(int index, int size) { return (index % size + size) % size; }

class Spectrum {
 public:
  Spectrum(const Table& table, const Row& row, const Fft& fft, const Peaks& settings)
      : table_(table), row_(row), fft_(fft), settings_(settings) {}

  std::vector<Peak> strongest() const {
    std::vector<Peak> all;
    for (int y = 0; y < table_.height; ++y) {
      for (int x = lowest(); x <= highest(); ++x) {
        if (const std::optional<Peak> peak = peak_at(x, y)) all.push_back(*peak);
      }
    }
    std::ranges::stable_sort(all, [](const Peak& a, const Peak& b) { return a.slot[2] > b.slot[2]; });
    std::vector<Peak> taken;
    for (const Peak& peak : all) {
      if (static_cast<int>(taken.size()) == settings_.max_peaks) break;
      if (std::ranges::all_of(taken,
                              [&](const Peak& other) { return distance(peak, other) >= settings_.min_distance; }))
        taken.push_back(peak);
    }
    return taken;
  }

 private:
  int lowest() const { return table_.iq ? -(table_.width / 2) : 0; }
  int highest() const { return (table_.iq ? table_.width - 1 : table_.width) / 2; }

  // One name for both bins of a mirror pair.
  std::pair<int, int> canonical(int x, int y) const {
    const std::pair own{wrapped(x - lowest(), table_.width) + lowest(), wrapped(y, table_.height)};
    return table_.iq ? own : std::min(own, std::pair{wrapped(-x, table_.width), wrapped(-y, table_.height)});
  }

  Value bin(int x, int y) const { return row_[wrapped(y, table_.height) * table_.width + wrapped(x, table_.width)]; }
  double db(int x, int y) const {
    return 10 * std::log10(std::norm(std::apply([&](int a, int b) { return bin(a, b); }, canonical(x, y))));
  }

  bool is_kept(int x) const {
    const double frequency = table_.center_frequency + canonical(x, 0).first * table_.rate / table_.width;
    return frequency >= fft_.min_frequency && frequency <= fft_.max_frequency;
  }

  bool is_maximum(int x, int y) const {
    for (int dy = 1 - table_.dimensions; dy < table_.dimensions; ++dy) {
      for (int dx = -1; dx <= 1; ++dx) {
        if (!is_kept(x + dx)) return false;
        const bool comes_first = std::pair{dy, dx} < std::pair{0, 0} && canonical(x + dx, y + dy) != std::pair{x, y};
        if (comes_first ? db(x, y) <= db(x + dx, y + dy) : db(x, y) < db(x + dx, y + dy)) return false;
      }
    }
    return true;
  }

  double prominence(int x) const {
    const bool wraps = table_.iq && is_kept(lowest()) && is_kept(highest());
    double higher_base = -HUGE_VAL;
    for (const int direction : {-1, 1}) {
      if (!wraps && x == (direction < 0 ? lowest() : highest())) continue;
      double base = db(x, 0);
      for (int at = x; std::abs(at - x) < table_.width && db(at, 0) <= db(x, 0); at += direction) {
        if (!wraps && (at < lowest() || at > highest() || !is_kept(at))) break;
        base = std::min(base, db(at, 0));
      }
      higher_base = std::max(higher_base, base);
    }
    return db(x, 0) - higher_base;
  }

  // The offset of the parabola's top, and its rise.
  std::pair<double, double> parabola(double before, double peak, double after) const {
    const double a = std::max(before, peak - 20);
    const double c = std::max(after, peak - 20);
    if (settings_.interpolation == Interpolation::none || a + c == 2 * peak) return {0, 0};
    const double offset = 0.5 * (a - c) / (a - 2 * peak + c);
    return {offset, -0.25 * (a - c) * offset};
  }

  std::optional<Peak> peak_at(int x, int y) const {
    if (canonical(x, y) != std::pair{x, y} || (x == 0 && y == 0 && settings_.ignore_dc && !table_.iq) ||
        !is_maximum(x, y))
      return {};
    const auto [dx, rise_x] = parabola(db(x - 1, y), db(x, y), db(x + 1, y));
    const auto [dy, rise_y] = parabola(db(x, y - 1), db(x, y), db(x, y + 1));
    const double sides = table_.iq || (2 * x % table_.width == 0 && 2 * y % table_.height == 0) ? 1 : 2;
    const double level = db(x, y) + rise_x + rise_y + 20 * std::log10(sides / std::abs(table_.window_sum));
    const double turns = 1.0 * x * table_.center_x / table_.width + 1.0 * y * table_.center_y / table_.height;
    double phase = std::arg(bin(x, y) * std::polar(1.0, 2 * std::numbers::pi * turns));
    double fx = (x + dx) / table_.width;
    double fy = (y + dy) / table_.height;
    if (fx < -0.5) fx += 1;
    if (table_.dimensions == 2 && (fx < 0 || fx > 0.5)) {
      fx = fx < 0 ? -fx : 1 - fx;
      fy = -fy;
      phase = -phase;
    }
    fy -= std::floor(fy + 0.5);
    const double frequency = table_.dimensions == 2 ? std::hypot(fx, fy) : table_.center_frequency + fx * table_.rate;
    if (level < settings_.threshold || frequency < settings_.min_frequency || frequency > settings_.max_frequency)
      return {};
    if (settings_.prominence > 0 && prominence(x) < settings_.prominence) return {};
    return Peak{x, y, {fx * table_.rate, fy, level, fft_.output == Output::complex ? phase : NAN}};
  }

  int distance(const Peak& a, const Peak& b) const {
    const auto apart = [&](int sign) {
      const auto around = [](int difference, int size) {
        return std::min(wrapped(difference, size), wrapped(-difference, size));
      };
      return std::max(around(a.column - sign * b.column, table_.width), around(a.line - sign * b.line, table_.height));
    };
    return table_.iq ? apart(1) : std::min(apart(1), apart(-1));
  }

  const Table& table_;
  const Row& row_;
  const Fft& fft_;
  const Peaks& settings_;
};

}  // namespace

std::vector<std::array<double, 4>> reference_peaks(const Table& spectra, const Fft& fft, const Peaks& peaks) {
  std::vector<std::array<double, 4>> slots;
  for (const Row& row : spectra.rows) {
    const std::size_t end = slots.size() + peaks.max_peaks;
    for (const Peak& peak : Spectrum(spectra, row, fft, peaks).strongest()) slots.push_back(peak.slot);
    slots.resize(end, {NAN, NAN, NAN, NAN});
  }
  return slots;
}

}  // namespace spectral::test
