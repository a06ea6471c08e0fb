// Test pictures, and their bytes.
#pragma once

#include <spectral/plan.h>

#include <random>
#include <vector>

#include "support/signals.h"

namespace spectral::test {

// One component.
Picture gray(int width, int height, PixelWord word = PixelWord::u8);

std::vector<Image> noise(std::mt19937& random, const Picture& picture);
// mean + amplitude cos(2 pi (fx x + fy y) + phase), with frequencies in cycles a pixel.
Image grating(int width, int height, double fx, double fy, double amplitude = 1, double mean = 0, double phase = 0);

// Each component in a plane of its own, with padded lines. Bits that belong to no value are set.
struct EncodedPicture {
  Bytes bytes;
  std::vector<std::int64_t> offsets;
  std::vector<std::int64_t> strides;

  PictureView view(const std::uint8_t* data) const;
};

// `images` become what the bytes stand for exactly.
EncodedPicture encode(const Picture& picture, std::vector<Image>& images);

// Any valid settings with this padded size, and a picture of a few tiles.
Tiles random_tiles(std::mt19937& random, int fft_width, int fft_height);
// A padded side for each route and each kind of kernel.
int random_side(std::mt19937& random);

}  // namespace spectral::test
