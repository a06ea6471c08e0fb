// Peaks by brute force over the whole two-sided spectrum.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>
#include <set>
#include <tuple>

#include "support/reference.h"

namespace spectral::test {
namespace {

struct Peak {
  int column;
  int line;
  std::array<double, 4> slot;
};

using Bin = std::pair<int, int>;

// A maximum is level with what lies within a share of 2e-5 of its power. A cliff falls 32 times as far.
const double kLevelDb = -10 * std::log10(1 - 2e-5);
const double kCliffDb = -10 * std::log10(1 - 32 * 2e-5);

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

  std::vector<Bin> axes() const {
    return table_.height > 1 ? std::vector<Bin>{{1, 0}, {0, 1}, {1, 1}, {1, -1}} : std::vector<Bin>{{1, 0}};
  }

  bool is_barred(int x, int y) const {
    return (canonical(x, y) == Bin{0, 0} && settings_.ignore_dc && !table_.iq) || !is_kept(x - 1) || !is_kept(x) ||
           !is_kept(x + 1);
  }

  bool is_maximum(int x, int y) const {
    for (int dy = 1 - table_.dimensions; dy < table_.dimensions; ++dy) {
      for (int dx = -1; dx <= 1; ++dx) {
        if (is_barred(x + dx, y + dy) ? db(x, y) <= db(x + dx, y + dy) : db(x, y) < db(x + dx, y + dy)) return false;
      }
    }
    return true;
  }

  // All that is connected to a maximum and level with it. Nothing if that leads to a higher or an earlier maximum.
  std::set<Bin> level_with(int x, int y) const {
    const double top = db(x, y);
    std::set<Bin> members{{x, y}};
    for (std::vector<Bin> open{{x, y}}; !open.empty();) {
      const auto [from_x, from_y] = open.back();
      open.pop_back();
      for (const auto& [dx, dy] : axes()) {
        for (const int sign : {-1, 1}) {
          const auto [column, line] = canonical(from_x + sign * dx, from_y + sign * dy);
          const double level = db(column, line);
          if (!is_kept(column) || level < top - kLevelDb) continue;
          const bool outranks = level > top || (level == top && Bin{line, column} < Bin{y, x});
          if (level > top + kLevelDb || (outranks && is_maximum(column, line))) return {};
          if (members.emplace(column, line).second) open.emplace_back(column, line);
        }
      }
    }
    return members;
  }

  // Whether the bins in line with `bin` that are level with `top` go all the way round, or are three or more and have
  // a cliff within their own length.
  bool is_flat(Bin bin, Bin axis, double top) const {
    const auto level_at = [&](int step) {
      const int x = bin.first + step * axis.first;
      return is_kept(x) ? db(x, bin.second + step * axis.second) : -HUGE_VAL;
    };
    if (axis.first != 0 && table_.width == 1) return false;
    int first = 0;
    int last = 0;
    while (level_at(last + 1) >= top - kLevelDb) {
      if (++last > table_.width * table_.height) return true;
    }
    while (level_at(first - 1) >= top - kLevelDb) --first;
    const int length = last - first + 1;
    for (int step = 1; length >= 3 && step <= length; ++step) {
      if (std::min(level_at(first - step), level_at(last + step)) < top - kCliffDb) return true;
    }
    return false;
  }

  int signed_line(int y) const { return 2 * y > table_.height ? y - table_.height : y; }

  Bin nearest_zero(const std::set<Bin>& members) const {
    return std::ranges::min(members, {}, [&](const Bin& bin) {
      const auto [x, y] = bin;
      return std::tuple{is_barred(x, y), std::hypot(1.0 * x * table_.height, 1.0 * signed_line(y) * table_.width), y,
                        x};
    });
  }

  // Bins that are no more than `slack` dB higher do not end the search for a base.
  double prominence(int x, double slack) const {
    const bool wraps = table_.iq && is_kept(lowest()) && is_kept(highest());
    double higher_base = -HUGE_VAL;
    for (const int direction : {-1, 1}) {
      if (!wraps && x == (direction < 0 ? lowest() : highest())) continue;
      double base = db(x, 0);
      for (int at = x; std::abs(at - x) < table_.width && db(at, 0) <= db(x, 0) + slack; at += direction) {
        if (!wraps && (at < lowest() || at > highest() || !is_kept(at))) break;
        base = std::min(base, db(at, 0));
      }
      higher_base = std::max(higher_base, base);
    }
    return db(x, 0) - higher_base;
  }

  // The offset of the parabola's top, and its rise.
  std::pair<double, double> parabola(double before, double peak, double after) const {
    const double a = std::clamp(before, peak - 20, peak);
    const double c = std::clamp(after, peak - 20, peak);
    if (settings_.interpolation == Interpolation::none || a + c == 2 * peak) return {0, 0};
    const double offset = 0.5 * (a - c) / (a - 2 * peak + c);
    return {offset, -0.25 * (a - c) * offset};
  }

  std::optional<Peak> peak_at(int x, int y) const {
    if (canonical(x, y) != std::pair{x, y} || !is_maximum(x, y)) return {};
    const double top = db(x, y);
    const std::set<Bin> members = level_with(x, y);
    if (members.empty() || std::isinf(top)) return {};
    const bool is_plateau = std::ranges::any_of(axes(), [&](Bin axis) { return is_flat({x, y}, axis, top); });
    if (is_plateau) std::tie(x, y) = nearest_zero(members);
    const auto is_flat_along = [&](int dx, int dy) {
      return is_plateau && (dy == 0 || table_.height > 1) && is_flat({x, y}, {dx, dy}, top);
    };
    const auto fit = [&](int dx, int dy) {
      return is_flat_along(dx, dy) ? std::pair{0.0, 0.0} : parabola(db(x - dx, y - dy), db(x, y), db(x + dx, y + dy));
    };
    auto [dx, rise_x] = fit(1, 0);
    auto [dy, rise_y] = fit(0, 1);
    for (const int slope : {-1, 1}) {
      if (!is_flat_along(1, slope) || is_flat_along(1, -slope) || is_flat_along(1, 0) || is_flat_along(0, 1) ||
          settings_.interpolation == Interpolation::none)
        continue;
      // The crest lies where the two fits put it on average. Its nearest point to zero may be between two bins.
      const double across = (dx - slope * dy) / 2;
      const int past = x + slope * signed_line(y);
      const double along = std::abs(past) == 1 ? -past : 0;
      dx = (along + across) / 2;
      dy = slope * (along - across) / 2;
      rise_x /= 2;
      rise_y /= 2;
    }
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
    if (settings_.prominence > 0 && prominence(x, is_plateau ? 3 * kLevelDb : 0) < settings_.prominence) return {};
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
