#include "drawing/palette.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace spectral::gst {
namespace {

// Linear sRGB, by the published matrices of Oklab.
std::array<double, 3> from_oklab(double lightness, double chroma, double degrees) {
  const double a = chroma * std::cos(degrees * std::numbers::pi / 180);
  const double b = chroma * std::sin(degrees * std::numbers::pi / 180);
  const double l = std::pow(lightness + 0.39634 * a + 0.21580 * b, 3);
  const double m = std::pow(lightness - 0.10556 * a - 0.06385 * b, 3);
  const double s = std::pow(lightness - 0.08948 * a - 1.29149 * b, 3);
  return {4.07674 * l - 3.30771 * m + 0.23097 * s, -1.26844 * l + 2.60976 * m - 0.34132 * s,
          -0.00420 * l - 0.70342 * m + 1.70761 * s};
}

}  // namespace

Palette::Palette(Colormap map) {
  for (std::size_t index = 0; index < colours_.size(); ++index) {
    const double share = static_cast<double>(index) / 255;
    const bool is_ember = map == Colormap::ember;
    const double lightness = map == Colormap::ocean ? 0.24 + 0.70 * share : 0.08 + 0.89 * share;
    const double hue = is_ember ? 275 + 190 * std::pow(share, 1.5) : 305 - 200 * share;
    double chroma = map == Colormap::gray ? 0
                    : is_ember            ? 0.19 * std::sin(std::numbers::pi * (0.05 + 0.80 * share))
                                          : 0.10 + 0.08 * share * share;
    while (chroma > 0 &&
           std::ranges::any_of(from_oklab(lightness, chroma, hue), [](double part) { return part < 0 || part > 1; }))
      chroma -= 0.0005;
    for (const double part : from_oklab(lightness, chroma, hue)) {
      const double encoded = part <= 0.0031308 ? 12.92 * part : 1.055 * std::pow(part, 1 / 2.4) - 0.055;
      colours_[index] =
          colours_[index] << 8 | static_cast<std::uint32_t>(std::lround(255 * std::clamp(encoded, 0.0, 1.0)));
    }
  }
}

}  // namespace spectral::gst
