#pragma once

#include <array>
#include <cstdint>

namespace spectral::gst {

enum class Colormap { ember, ocean, gray };

// Colours as 0xRRGGBB, whose lightness rises evenly in the perceptual space Oklab.
class Palette {
 public:
  explicit Palette(Colormap map);

  // From 0 to 1. NaN counts as 0.
  std::uint32_t at(float share) const {
    return colours_[share > 0 ? share < 1 ? static_cast<int>(share * 256) : 255 : 0];
  }

 private:
  std::array<std::uint32_t, 256> colours_{};
};

}  // namespace spectral::gst
