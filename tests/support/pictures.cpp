#include "support/pictures.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <numbers>

#include "support/backends.h"

namespace spectral::test {
namespace {

int bytes_of(PixelWord word) { return word == PixelWord::u8 ? 1 : word >= PixelWord::u32 ? 4 : 2; }

std::uint32_t word_of(PixelWord kind, const Component& component, double& value) {
  if (kind == PixelWord::f32) {
    value = static_cast<float>(value);
    return std::bit_cast<std::uint32_t>(static_cast<float>(value));
  }
  const std::uint32_t most = (1U << component.bits) - 1;
  const auto code = static_cast<std::uint32_t>(std::lround(std::clamp(value, 0.0, 1.0) * most));
  value = static_cast<double>(code) / most;
  const std::uint32_t word = code << component.shift | ~(most << component.shift);
  return kind == PixelWord::u16_big_endian ? __builtin_bswap16(word) : word;
}

}  // namespace

Picture gray(int width, int height, PixelWord word) {
  return {word, false, {{width, height, bytes_of(word), word == PixelWord::u8 ? 8 : 16}}};
}

std::vector<Image> noise(std::mt19937& random, const Picture& picture) {
  std::vector<Image> images;
  for (const Component& component : picture.components) {
    images.push_back(
        {component.width, component.height, std::vector<double>(std::size_t{1} * component.width * component.height)});
    for (double& pixel : images.back().pixels) pixel = std::ldexp(static_cast<double>(random()), -32);
  }
  return images;
}

Image grating(int width, int height, double fx, double fy, double amplitude, double mean, double phase) {
  Image image{width, height};
  for (int y = 0; y < height; ++y) {
    for (const double value : tone(fx, width, amplitude, phase + 2 * std::numbers::pi * fy * y))
      image.pixels.push_back(mean + value);
  }
  return image;
}

PictureView EncodedPicture::view(const std::uint8_t* data) const {
  PictureView result;
  for (std::size_t index = 0; index < offsets.size(); ++index)
    result.components.at(index) = {data + offsets[index], strides[index]};
  return result;
}

EncodedPicture encode(const Picture& picture, std::vector<Image>& images) {
  EncodedPicture encoded;
  const std::int64_t bytes = bytes_of(picture.word);
  for (std::size_t index = 0; index < images.size(); ++index) {
    const Component& component = picture.components[index];
    const std::int64_t offset = encoded.offsets.emplace_back(std::ssize(encoded.bytes));
    const std::int64_t stride =
        encoded.strides.emplace_back(std::int64_t{component.width} * component.pixel_stride + 3 * bytes);
    for (std::int64_t at = 0; at < std::ssize(images[index].pixels); ++at) {
      const std::uint32_t word = word_of(picture.word, component, images[index].pixels[at]);
      encoded.bytes.resize(
          offset + at / component.width * stride + at % component.width * component.pixel_stride + bytes, 0xff);
      std::memcpy(&encoded.bytes[encoded.bytes.size() - bytes], &word, bytes);
    }
  }
  return encoded;
}

Tiles random_tiles(std::mt19937& random, int fft_width, int fft_height) {
  const auto side = [&](int padded) { return one_in(random, 2) ? padded : between(random, (padded + 2) / 2, padded); };
  const auto step = [&](int size) { return one_in(random, 2) ? 0 : between(random, 1 + size / 3, size + 2); };
  Tiles tiles{
      .tile_width = side(fft_width), .tile_height = side(fft_height), .fft_width = fft_width, .fft_height = fft_height};
  tiles.overlap = one_of(random, {0.0, 0.3, 0.5});
  tiles.step_x = step(tiles.tile_width);
  tiles.step_y = step(tiles.tile_height);
  tiles.window = {one_in(random, 3) ? WindowKind::rectangular : any_up_to(random, WindowKind::sine)};
  tiles.edges = any_up_to(random, Edges::reflect);
  tiles.remove_mean = one_in(random, 3);
  tiles.components = one_of<std::vector<int>>(random, {{}, {}, {2}, {2, 1}, {0, 1, 2}});

  Picture& picture = tiles.picture;
  picture = {one_in(random, 2) ? PixelWord::u8 : any_up_to(random, PixelWord::f32), one_in(random, 3)};
  const int bytes = bytes_of(picture.word);
  const int bits = bytes == 1 ? 8 : one_of(random, {10, 16});
  const Component chroma{tiles.tile_width + between(random, 2, 3 * fft_width),
                         tiles.tile_height + between(random, 2, fft_height), bytes * between(random, 1, 4), bits,
                         between(random, 0, 8 * bytes - bits)};
  picture.components.assign(3, chroma);
  if (!picture.rgb && one_in(random, 2)) picture.components[0].width = 2 * chroma.width - 1;
  if (!picture.rgb) picture.components[0].pixel_stride = bytes;
  return tiles;
}

int random_side(std::mt19937& random) {
  if (one_in(random, 6)) return between(random, 4, 150);
  return one_of(random,
                {4, 5, 6, 7, 8, 8, 9, 10, 12, 13, 15, 16, 16, 20, 21, 24, 27, 32, 32, 35, 48, 49, 56, 63, 64, 64});
}

}  // namespace spectral::test
