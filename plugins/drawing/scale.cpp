#include "drawing/scale.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/mel_scale.h"
#include "spectral/require.h"

namespace spectral::gst {
namespace {

double warped(const Scale& scale, double value) {
  return scale.warp == Scale::Warp::log   ? std::log(value)
         : scale.warp == Scale::Warp::mel ? to_mel(value, scale.mel)
                                          : value;
}

// The power of 1000 in which the labels are written.
int thousands(const Scale& scale) {
  const double largest = std::max(std::abs(scale.low), std::abs(scale.high));
  return scale.unit != "Hz" || scale.warp == Scale::Warp::log || largest < 2000 ? 0 : largest < 2e6 ? 1 : 2;
}

}  // namespace

double Scale::share_of(double value) const {
  return (warped(*this, value) - warped(*this, low)) / (warped(*this, high) - warped(*this, low));
}

double Scale::value_at(double share) const {
  const double place = std::lerp(warped(*this, low), warped(*this, high), share);
  return warp == Warp::log ? std::exp(place) : warp == Warp::mel ? from_mel(place, mel) : place;
}

std::string Scale::title() const {
  if (name.empty()) return unit;
  return text(name, " (", std::array{"", "k", "M"}.at(thousands(*this)), unit, ")");
}

std::vector<Scale::Tick> Scale::ticks(double least_share) const {
  std::vector<Tick> all;
  const auto add = [&](double value) {
    const double share = share_of(value);
    const auto crowds = [&](const Tick& other) { return std::abs(other.share - share) < 0.999 * least_share; };
    if (!(share > -1e-9 && share < 1 + 1e-9) || std::ranges::any_of(all, crowds)) return;
    const bool is_short = warp == Warp::log && value >= 1000;
    all.push_back(
        {share, text(value < 0 ? "\u2212" : "", std::abs(value) / std::pow(1000, is_short ? 1 : thousands(*this)),
                     is_short ? "k" : "")});
  };
  if (warp != Warp::linear && (high > 5 * low)) {
    add(0);
    for (const double digit : {1, 2, 5}) {
      for (int decade = 9; decade >= (warp == Warp::mel ? 1 : -3); --decade) add(digit * std::pow(10, decade));
    }
    return all;
  }
  const double least = std::abs(high - low) * least_share;
  if (!(least > 0 && std::isfinite(least))) return all;
  const double decade = std::pow(10, std::floor(std::log10(least)));
  const double step = decade * (least <= decade ? 1 : least <= 2 * decade ? 2 : least <= 5 * decade ? 5 : 10);
  for (int index = 0; index * least_share <= 1; ++index) add((std::ceil(std::min(low, high) / step) + index) * step);
  return all;
}

Scale band_scale(const NamedAxis& bands) {
  if (bands.values.size() < 2 || !(bands.values[0] > 0 && bands.values[0] < bands.values[1]))
    return {-0.5, static_cast<double>(bands.size) - 0.5, "", "Band"};
  const double half = std::sqrt(bands.values[1] / bands.values[0]);
  return {bands.values.front() / half, bands.values.back() * half, "Frequency", bands.unit, Scale::Warp::log};
}

}  // namespace spectral::gst
