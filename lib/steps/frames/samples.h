// How a frame's samples are found and decoded, on the CPU and the GPU alike.
#pragma once

#include "core/portable.h"

namespace spectral {

// Like every shape, this holds nothing but ints and enumerations: see ShapeWord.
struct FrameShape {
  SampleFormat format = SampleFormat::f32;
  int source_channels = 1;  // I and Q count as two.
  int planar = 0;
  int parts = 1;     // Floats in a sample of a row: 2 for IQ.
  int channels = 1;  // Rows a frame.
  int listed = 0;    // Whether a table gives each row's channel.
  int mixed = 1;     // Channels summed into a row.
  int size = 1;
  int hop = 1;
  int fft_size = 1;
  int offset = 0;
  int reflected = 0;  // Samples mirrored past each end of the signal.
  int remove_mean = 0;
  int windowed = 0;  // Whether the window's values differ.
  int emphasized = 0;

  bool operator==(const FrameShape&) const = default;
};

struct FrameArgs {
  const Byte* data = nullptr;
  Int64 first_sample = 0;  // At `data`.
  Int64 length = 0;
  Int64 plane_stride = 0;
  Int64 first_start = 0;  // Where the window of row 0 starts in the signal.

  // For a batch, whose frames count on from signal to signal. `first_start` is then that of each signal's first frame.
  Int64 signal_stride = 0;
  int signal_frames = 0;  // 0 for one signal.
  int first_frame = 0;    // That of row 0.
  float pre_emphasis = 0;
};

// Where a frame of a job lies.
struct FramePlace {
  Int64 start;   // Of its window, in its signal.
  Int64 offset;  // Of that signal, in bytes.
};

SPECTRAL_INLINE FramePlace frame_place(const FrameArgs& args, int hop, unsigned frame) {
  if (args.signal_frames == 0) return {args.first_start + Int64{frame} * hop, 0};
  frame += args.first_frame;
  const unsigned signal = frame / args.signal_frames;
  return {args.first_start + Int64{frame - signal * args.signal_frames} * hop, signal * args.signal_stride};
}

constexpr int sample_bytes(SampleFormat format) {
  switch (format) {
    case SampleFormat::u8:
    case SampleFormat::s8: return 1;
    case SampleFormat::s16: return 2;
    case SampleFormat::s24: return 3;
    case SampleFormat::f64: return 8;
    default: return 4;
  }
}

constexpr float full_scale(SampleFormat format) {
  if (format == SampleFormat::f32 || format == SampleFormat::f64) return 1;
  return static_cast<float>(1U << ((format == SampleFormat::s24_32 ? 24 : 8 * sample_bytes(format)) - 1));
}

// Bytes from a sample to the next of the same channel.
constexpr int sample_stride(const FrameShape& shape) {
  return sample_bytes(shape.format) * (shape.planar ? 1 : shape.source_channels);
}

// Bytes from a sample to the same of the next channel, or from I to Q.
constexpr Int64 channel_stride(const FrameShape& shape, const FrameArgs& args) {
  return shape.planar ? args.plane_stride : sample_bytes(shape.format);
}

SPECTRAL_INLINE const Byte* sample_address(const FrameShape& shape, const FrameArgs& args, int channel, Int64 index) {
  return args.data + channel_stride(shape, args) * channel * shape.parts +
         (index - args.first_sample) * sample_stride(shape);
}

// The sample that stands at `index` in the extended signal, or -1 for a zero.
SPECTRAL_INLINE Int64 extended_index(const FrameShape& shape, Int64 index, Int64 length) {
  if (index >= 0 && index < length) return index;
  return shape.reflected > 0 && index < length + shape.reflected ? reflect(index, length) : -1;
}

// `Word` holds one sample in memory. Integers decode to their code values: the window carries their scale.
template <SampleFormat Format>
struct Sample;

template <class Stored>
struct PlainSample {
  using Word = Stored;
  static SPECTRAL_INLINE float decode(Word word, int /*parts*/) { return static_cast<float>(word); }
};

template <>
struct Sample<SampleFormat::s8> : PlainSample<signed char> {};
template <>
struct Sample<SampleFormat::s16> : PlainSample<short> {};
template <>
struct Sample<SampleFormat::s32> : PlainSample<int> {};
template <>
struct Sample<SampleFormat::f32> : PlainSample<float> {};
template <>
struct Sample<SampleFormat::f64> : PlainSample<double> {};

template <>
struct Sample<SampleFormat::u8> {
  using Word = Byte;
  static SPECTRAL_INLINE float decode(Word word, int parts) {
    return static_cast<float>(word) - (parts == 2 ? 127.5F : 128.0F);
  }
};

template <>
struct Sample<SampleFormat::s24_32> {
  using Word = unsigned;
  static SPECTRAL_INLINE float decode(Word word, int /*parts*/) {
    return static_cast<float>(static_cast<int>(word << 8) >> 8);
  }
};

template <SampleFormat Format>
SPECTRAL_INLINE float read_sample(const Byte* address, int parts) {
  if constexpr (Format == SampleFormat::s24) {
    const int high = load_as<Byte>(address + 2);
    return Sample<SampleFormat::s24_32>::decode(load_as<Byte>(address) | load_as<Byte>(address + 1) << 8 | high << 16,
                                                parts);
  } else {
    return Sample<Format>::decode(load_as<typename Sample<Format>::Word>(address), parts);
  }
}

}  // namespace spectral
