// How the sums of frames and tiles become samples and pixels, on the CPU and the GPU alike.
#pragma once

#include "steps/frames/samples.h"
#include "steps/tiles/pixels.h"

namespace spectral {

// Where the summed squares of the window are under this share of their maximum, the source passes.
constexpr double kLeastWeight = 1e-4;

template <class T>
SPECTRAL_INLINE T read_as(const Byte* address) {
  T value;
  memcpy(&value, SPECTRAL_ALIGNED(address, sizeof(T)), sizeof value);
  return value;
}

template <class T>
SPECTRAL_INLINE void write_as(Byte* address, T value) {
  memcpy(SPECTRAL_ALIGNED(address, sizeof(T)), &value, sizeof value);
}

struct SignalSumShape {
  FrameShape frames;
  int span = 1;      // Samples of a row that count, from the window's start on.
  int weighted = 1;  // Otherwise rows are just summed.
  int batched = 0;   // Whether `signals` may be over 1, which costs a GPU registers.

  bool operator==(const SignalSumShape&) const = default;
};

// Sums that later frames will add to are carried in planes of `span` floats: one for each part of each row, and one
// for the weights.
struct SignalSumArgs {
  FrameArgs source;
  const float* rows = nullptr;
  const float* window = nullptr;
  const int* channels = nullptr;
  const Complex<float>* means = nullptr;  // As a load finds them, which times `mean_gain` has full scale 1.
  const float* carried = nullptr;         // For samples [begin, carried_end).
  float* to_carry = nullptr;              // For samples [end, reach).
  Byte* output = nullptr;                 // For samples [begin, end).
  Int64 begin = 0;
  Int64 carried_end = 0;
  Int64 end = 0;
  Int64 reach = 0;
  int frames = 0;
  float mean_gain = 1;
  float least_weight = 0;
  int signals = 1;  // Those of a batch have no source and no carry. Their rows follow each other, as their outputs do.
};

// The sample at `address` with full scale 1. It need not be in global memory.
template <SampleFormat Format>
SPECTRAL_INLINE float sample_value(const Byte* address, int parts) {
  if constexpr (Format == SampleFormat::s24) {
    return Sample<SampleFormat::s24_32>::decode(address[0] | address[1] << 8 | address[2] << 16, parts) /
           full_scale(Format);
  } else {
    return Sample<Format>::decode(read_as<typename Sample<Format>::Word>(address), parts) * (1 / full_scale(Format));
  }
}

// Integers round and saturate, and stay as they are for NaN.
template <SampleFormat Format>
SPECTRAL_INLINE void set_sample(Byte* address, float value, int parts) {
  if constexpr (Format == SampleFormat::f32 || Format == SampleFormat::f64) {
    write_as<typename Sample<Format>::Word>(address, value);
  } else {
    if (value != value) return;
    constexpr float kScale = full_scale(Format);
    const float bias = Format == SampleFormat::u8 && parts == 2 ? 0.5F : 0;
    const float rounded = rintf(clamp(value * kScale - bias, -kScale, kScale - 1));
    const int code =
        rounded >= 0x1p31F ? 0x7fffffff : static_cast<int>(rounded) + (Format == SampleFormat::u8 ? 128 : 0);
    if constexpr (Format == SampleFormat::s24) {
      for (int at = 0; at < 3; ++at) address[at] = static_cast<Byte>(code >> 8 * at);
    } else {
      write_as(address, static_cast<typename Sample<Format>::Word>(code));
    }
  }
}

// Makes `value` one part of a row's sample at `address`. For a mix, its change goes to every channel.
template <SampleFormat Format>
SPECTRAL_INLINE void write_sample(Byte* address, float value, int mixed, int parts) {
  if (mixed == 1) return set_sample<Format>(address, value, parts);
  const int next = parts * sample_bytes(Format);
  float sum = 0;
  for (int channel = 0; channel < mixed; ++channel) sum += sample_value<Format>(address + channel * next, parts);
  const float change = value - sum / static_cast<float>(mixed);
  for (int channel = 0; channel < mixed; ++channel, address += next)
    set_sample<Format>(address, sample_value<Format>(address, parts) + change, parts);
}

// One component's part in one plane of a picture.
struct SummedComponent {
  int offset = 0;  // Bytes into a line.
  int pixel_stride = 1;
  int shift = 0;
  int bits = 8;
  int width = 1;
  int grid = 0;      // Which holds its tiles,
  int index = 0;     // their place among the rows of a tile,
  int together = 1;  // and how many those are.
};

struct PictureSumShape {
  PixelWord word = PixelWord::u8;
  TileAxis x;
  TileAxis y;
  int remove_mean = 0;
  int is_luma = 0;  // Whether the tiles are of luma, whose change goes to red, green and blue.
  int count = 0;
  SummedComponent components[kMaxComponents];
};

struct SummedGrid {
  const float* rows = nullptr;
  const Complex<float>* means = nullptr;
  // The summed squares of the window for each column and line, over their maximum, inverted; or 0 if the source
  // passes there.
  const float* inverse_x = nullptr;
  const float* inverse_y = nullptr;
  int columns = 1;
  int lines = 1;
  float mean_gains[kMaxComponents] = {};
};

struct PictureSumArgs {
  SummedGrid grids[kMaxComponents];
  Tap luma[3];
  const float* window_x = nullptr;
  const float* window_y = nullptr;
  float scale = 1;  // 1 over the maximum of the summed squares.
  const Byte* source = nullptr;
  Byte* output = nullptr;
  Int64 stride = 0;
  int line_bytes = 0;
  int height = 0;
};

// What one block of the GPU merges: so many samples of a signal, or bytes of a line, which are whole pixels.
constexpr int kSumThreads = 256;
constexpr int block_samples(int stride) { return stride <= 16 ? 1024 : stride <= 64 ? 256 : stride <= 1024 ? 32 : 4; }
constexpr int block_bytes(const PictureSumShape& shape) {
  int bytes = 1024;
  for (int index = 0; index < shape.count; ++index) {
    while (bytes % shape.components[index].pixel_stride != 0) bytes += 1024;
  }
  return bytes;
}

// The tiles [first, end) along an axis that cover pixel `at`.
struct Covering {
  int first;
  int end;
};

constexpr Covering covering(const TileAxis& axis, int count, int at) {
  const int place = at - axis.origin;
  if (place < 0) return {0, 0};
  return {place < axis.size ? 0 : static_cast<int>(static_cast<unsigned>(place - axis.size) / axis.step) + 1,
          lesser(count, static_cast<int>(static_cast<unsigned>(place) / axis.step) + 1)};
}

constexpr bool is_covered(float inverse_weight) {
  return (inverse_weight > 0) & (inverse_weight <= static_cast<float>(1 / kLeastWeight));
}

template <PixelWord Word>
SPECTRAL_INLINE unsigned pixel_word(const Byte* address) {
  if constexpr (Word == PixelWord::u8) return *address;
  if constexpr (Word == PixelWord::u16) return read_as<unsigned short>(address);
  if constexpr (Word == PixelWord::u16_big_endian) return address[0] << 8 | address[1];
  return read_as<unsigned>(address);
}

template <PixelWord Word>
SPECTRAL_INLINE void write_word(Byte* address, unsigned word) {
  if constexpr (Word == PixelWord::u8) *address = static_cast<Byte>(word);
  if constexpr (Word == PixelWord::u16) write_as(address, static_cast<unsigned short>(word));
  if constexpr (Word == PixelWord::u16_big_endian)
    write_as(address, static_cast<unsigned short>(word << 8 | word >> 8));
  if constexpr (Word == PixelWord::u32) write_as(address, word);
}

// Makes `value` the component at `address`, or for luma adds it.
template <PixelWord Word>
SPECTRAL_INLINE void write_pixel(Byte* address, const SummedComponent& component, float value, bool adds) {
  if constexpr (Word == PixelWord::f32) return write_as(address, adds ? read_as<float>(address) + value : value);
  if (value != value) return;
  const unsigned mask = (1U << component.bits) - 1;
  const unsigned old = pixel_word<Word>(address);
  const auto most = static_cast<float>(mask);
  const float code = value * most + (adds ? static_cast<float>(old >> component.shift & mask) : 0);
  write_word<Word>(address, (old & ~(mask << component.shift)) | static_cast<int>(rintf(clamp(code, 0, most)))
                                                                     << component.shift);
}

// The weighted sum of the first `count` taps.
template <PixelWord Word>
SPECTRAL_INLINE float mix_at(const Tap (&taps)[3], int count, int x, int y) {
  float sum = 0;
  for (int index = 0; index < count; ++index) {
    const Tap& tap = taps[index];
    const Byte* const address = tap.data + y * tap.stride + Int64{x} * tap.pixel_stride;
    sum += tap.gain * (Word == PixelWord::f32 ? read_as<float>(address)
                                              : static_cast<float>(pixel_word<Word>(address) >> tap.shift & tap.mask));
  }
  return sum;
}

}  // namespace spectral
