// How a tile's pixels are found and decoded, on the CPU and the GPU alike.
#pragma once

#include "core/portable.h"

namespace spectral {

constexpr int kMaxComponents = 4;
constexpr double kLumaWeights[] = {0.2126, 0.7152, 0.0722};  // BT.709

struct TileAxis {
  int size = 1;
  int step = 1;
  int fft_size = 1;
  int origin = 0;

  bool operator==(const TileAxis&) const = default;
};

// The picture's size is no part of this, so that one kernel serves every resolution.
struct TileShape {
  PixelWord word = PixelWord::u8;
  int masked = 0;        // Whether a value is only part of its word.
  int pixel_stride = 0;  // In bytes, or 0 where the taps differ in it.
  int components = 1;    // Rows a tile.
  int mixed = 1;         // Taps summed into a row: 3 for the luma of RGB.
  TileAxis x;
  TileAxis y;
  Edges edges = Edges::drop;
  int remove_mean = 0;
  int windowed = 0;

  bool operator==(const TileShape&) const = default;
};

// One component of a picture.
struct Tap {
  const Byte* data = nullptr;
  Int64 stride = 0;
  int pixel_stride = 0;
  int shift = 0;
  unsigned mask = 0;
  float gain = 1;  // From a code value to full scale 1, times the component's weight in a mix.

  bool operator==(const Tap&) const = default;
};

struct TileArgs {
  Tap taps[kMaxComponents];
  int width = 0;
  int height = 0;
  int columns = 1;  // Of tiles.
  // For a batch, whose rows of tiles count on from picture to picture.
  int picture_rows = 0;  // 0 for one picture.
  Int64 picture_stride = 0;

  bool operator==(const TileArgs&) const = default;
};

// Where a row of tiles of a job lies.
struct TileRowPlace {
  Int64 top;     // In its picture.
  Int64 offset;  // Of that picture, in bytes.
};

SPECTRAL_INLINE TileRowPlace tile_row_place(const TileArgs& args, int step, int origin, unsigned row) {
  if (args.picture_rows == 0) return {Int64{row} * step + origin, 0};
  const unsigned picture = row / args.picture_rows;
  return {Int64{row - picture * args.picture_rows} * step + origin, picture * args.picture_stride};
}

// The pixel that stands at `index` along an axis of `length` pixels, or -1 for a zero.
constexpr Int64 edge_index(Edges edges, Int64 index, int length) {
  if (edges == Edges::drop || (index >= 0 && index < length)) return index;
  return edges == Edges::reflect ? reflect<int>(static_cast<int>(index), length) : -1;
}

// Code values have at most 16 bits. On the GPU, where conversions run at an eighth of the rate of a product, they are
// read as denormal numbers, and come out kCodeScale times too small.
constexpr float kCodeScale = 0x1p23F;
SPECTRAL_INLINE float code_to_float(unsigned code) {
#ifdef __CUDACC_RTC__
  return __uint_as_float(code) * 0x1p126F;
#else
  return static_cast<float>(static_cast<int>(code));
#endif
}

// The code value at `address`.
template <PixelWord Word, bool Masked>
SPECTRAL_INLINE float read_pixel(const Byte* address, int shift, unsigned mask) {
  if constexpr (Word == PixelWord::f32) return load_as<float>(address);
  unsigned word = 0;
  if constexpr (Word == PixelWord::u8) word = load_as<Byte>(address);
  if constexpr (Word == PixelWord::u16 || Word == PixelWord::u16_big_endian) word = load_as<unsigned short>(address);
  if constexpr (Word == PixelWord::u16_big_endian) word = (word >> 8 | word << 8) & 0xffff;
  if constexpr (Word == PixelWord::u32) word = load_as<unsigned>(address);
  return code_to_float(Masked ? word >> shift & mask : word);
}

constexpr int word_bytes(PixelWord word) {
  return word == PixelWord::u8 ? 1 : word == PixelWord::u16 || word == PixelWord::u16_big_endian ? 2 : 4;
}

}  // namespace spectral
