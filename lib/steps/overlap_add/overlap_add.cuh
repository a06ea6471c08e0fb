// Overlap-add on the GPU. A block copies a stretch of the source to shared memory, changes what was taken, and writes
// the stretch out whole, so that no store is strided. Each sum is one thread's, in the order of the frames.
#pragma once

#include "cuda/launch.h"
#include "steps/overlap_add/sums.h"

namespace spectral {

template <class Vector>
SPECTRAL_INLINE bool copy_as(Byte* to, const Byte* from, int bytes) {
  if ((reinterpret_cast<Bits64>(to) | reinterpret_cast<Bits64>(from) | bytes) % sizeof(Vector) != 0) return false;
#pragma unroll 2
  for (int at = threadIdx.x; at < bytes / static_cast<int>(sizeof(Vector)); at += kSumThreads)
    reinterpret_cast<Vector*>(to)[at] = reinterpret_cast<const Vector*>(from)[at];
  return true;
}

// By the whole block, in the widest vectors that the addresses allow.
SPECTRAL_INLINE void copy_together(Byte* to, const Byte* from, int bytes) {
  if (!copy_as<uint4>(to, from, bytes) && !copy_as<unsigned>(to, from, bytes)) copy_as<Byte>(to, from, bytes);
}

// The sums of one row's sample `n`. The last is that of the weights. `Inside` promises that all frames which cover it
// are this launch's. Its signal's rows start with `first_row`.
template <SignalSumShape Shape, bool Inside>
SPECTRAL_INLINE void sum_sample(const SignalSumArgs& args, unsigned first_row, int row, Int64 n,
                                float (&sums)[Shape.frames.parts + 1]) {
  constexpr FrameShape kFrames = Shape.frames;
  constexpr int kParts = kFrames.parts;
  constexpr int kMost = divide_up(Shape.span, lesser(kFrames.hop, Shape.span));
  constexpr Int64 kBack = (Int64{kFrames.channels} * kFrames.fft_size - kFrames.hop) * kParts;
  const auto plane = [&](int part) {
    return Int64{part < kParts ? row * kParts + part : kFrames.channels * kParts} * Shape.span;
  };
  SPECTRAL_UNROLL
  for (int part = 0; part <= kParts; ++part)
    sums[part] = !Inside && n < args.carried_end ? args.carried[plane(part) + n - args.begin] : 0;
  const Int64 since = n - args.source.first_start;
  const unsigned place = Inside || (since >= 0 && since < 0x7fffffff) ? since : 0x7fffffff;
  const unsigned last = place / kFrames.hop;
  const unsigned at = place % kFrames.hop;
  const Int64 own = Int64{last} * kFrames.channels + (first_row + row);
  const float* const values = args.rows + (own * kFrames.fft_size + kFrames.offset + at) * kParts;
  const float* const window = args.window + at;
#pragma unroll 8
  for (int back = kMost - 1; back >= 0; --back) {
    const bool counts =
        (Inside || last - back < args.frames) & (Shape.span % kFrames.hop == 0 || at + back * kFrames.hop < Shape.span);
    const float weight = Shape.weighted && counts ? __ldg(window + back * kFrames.hop) : 0;
    SPECTRAL_UNROLL
    for (int part = 0; part < kParts; ++part) {
      float value = counts ? __ldcs(values - back * kBack + part) : 0;
      if (kFrames.remove_mean && counts)
        value = fmaf(weight, args.mean_gain * (&args.means[own - back * kFrames.channels].re)[part], value);
      sums[part] = fmaf(Shape.weighted ? weight : 1, value, sums[part]);
    }
    sums[kParts] = fmaf(weight, weight, sums[kParts]);
  }
  SPECTRAL_UNROLL
  for (int part = 0; part <= kParts; ++part) {
    if (!Inside && n >= args.end && (part < kParts || row == 0)) args.to_carry[plane(part) + n - args.end] = sums[part];
  }
}

template <SignalSumShape Shape>
SPECTRAL_INLINE void overlap_add_signal(const SignalSumArgs& args) {
  constexpr FrameShape kFrames = Shape.frames;
  constexpr int kParts = kFrames.parts;
  constexpr int kStride = sample_stride(kFrames);
  constexpr int kSamples = block_samples(kStride);
  __shared__ uint4 shared[divide_up(kSamples * kStride, 16)];
  Byte* const stretch = reinterpret_cast<Byte*>(shared);
  unsigned block = blockIdx.x;
  unsigned signal = 0;
  if constexpr (Shape.batched) {
    const unsigned blocks = gridDim.x / args.signals;
    signal = block / blocks;
    block -= signal * blocks;
  }
  const unsigned first_row = signal * args.frames * kFrames.channels;
  const Int64 first = args.begin + Int64{block} * kSamples;
  const auto until = [&](Int64 end) {
    return static_cast<int>(greater<Int64>(0, lesser<Int64>(end - first, kSamples)));
  };
  const int out = until(args.end);
  const int present = lesser(out, until(args.source.length));
  copy_together(stretch, sample_address(kFrames, args.source, 0, first), present * kStride);
#pragma unroll 1
  for (int at = present * kStride + threadIdx.x; at < out * kStride; at += kSumThreads)
    stretch[at] = kFrames.format == SampleFormat::u8 ? 128 : 0;
  __syncthreads();
  const auto merge = [&](int item, const float(&sums)[kParts + 1]) {
    const int channel = kFrames.listed ? __ldg(args.channels + item / kSamples) : item / kSamples;
    if (channel < 0 || (Shape.weighted && sums[kParts] < args.least_weight)) return;
    SPECTRAL_UNROLL
    for (int part = 0; part < kParts; ++part) {
      write_sample<kFrames.format>(
          stretch + item % kSamples * kStride + (channel * kParts + part) * sample_bytes(kFrames.format),
          Shape.weighted ? __fdividef(sums[part], sums[kParts]) : sums[part], kFrames.mixed, kParts);
    }
  };
  constexpr int kItems = kSamples * kFrames.channels;
  constexpr int kTogether = kItems % (4 * kSumThreads) == 0 ? 4 : 1;
  const Int64 since = first - args.source.first_start;
  if (since >= Shape.span && since + kSamples <= Int64{args.frames} * kFrames.hop && first >= args.carried_end &&
      out == kSamples) {
#pragma unroll 1
    for (int next = threadIdx.x; next < kItems; next += kTogether * kSumThreads) {
      float sums[kTogether][kParts + 1];
      SPECTRAL_UNROLL
      for (int index = 0; index < kTogether; ++index) {
        const unsigned item = next + index * kSumThreads;
        sum_sample<Shape, true>(args, first_row, item / kSamples, first + item % kSamples, sums[index]);
      }
      SPECTRAL_UNROLL
      for (int index = 0; index < kTogether; ++index) merge(next + index * kSumThreads, sums[index]);
    }
  } else {
#pragma unroll 1
    for (int item = threadIdx.x; item < kItems; item += kSumThreads) {
      float sums[kParts + 1];
      if (item % kSamples < until(args.reach))
        sum_sample<Shape, false>(args, first_row, item / kSamples, first + item % kSamples, sums);
      if (item % kSamples < out) merge(item, sums);
    }
  }
  __syncthreads();
  copy_together(args.output + (signal * (args.end - args.begin) + first - args.begin) * kStride, stretch,
                out * kStride);
}

// The new value of a pixel, or NaN if the source passes.
template <PictureSumShape Shape>
SPECTRAL_INLINE float estimate_pixel(const PictureSumArgs& args, const SummedComponent& component, int x, int y) {
  const SummedGrid& grid = args.grids[component.grid];
  constexpr unsigned kArea = Shape.x.fft_size * Shape.y.fft_size;
  // Pixels before the first tile are not covered, whatever this gives.
  const unsigned across = x - Shape.x.origin;
  const unsigned down = y - Shape.y.origin;
  float sum = 0;
#pragma unroll 2
  for (int up = 0; up < divide_up(Shape.y.size, lesser(Shape.y.step, Shape.y.size)); ++up) {
    const unsigned line = down / Shape.y.step - up;
    const unsigned tile_y = down % Shape.y.step + up * Shape.y.step;
    const bool has_line = (line < grid.lines) & (tile_y < Shape.y.size);
    const unsigned last = (line * grid.columns + across / Shape.x.step) * component.together + component.index;
    const float* const values = grid.rows + (Int64{last} * kArea + (tile_y * Shape.x.fft_size + across % Shape.x.step));
    const float line_weight = has_line ? __ldg(args.window_y + tile_y) : 0;
#pragma unroll 4
    for (int back = 0; back < divide_up(Shape.x.size, lesser(Shape.x.step, Shape.x.size)); ++back) {
      const unsigned tile_x = across % Shape.x.step + back * Shape.x.step;
      const bool counts = has_line & (across / Shape.x.step - back < grid.columns) & (tile_x < Shape.x.size);
      const float weight = line_weight * (tile_x < Shape.x.size ? __ldg(args.window_x + tile_x) : 0);
      float value = counts ? __ldg(values + back * (Shape.x.step - Int64{component.together} * kArea)) : 0;
      if (Shape.remove_mean && counts)
        value = fmaf(weight, grid.means[last - back * component.together].re * grid.mean_gains[component.index], value);
      sum = fmaf(weight, value, sum);
    }
  }
  const float inverse = __ldg(grid.inverse_x + x) * __ldg(grid.inverse_y + y);
  return is_covered(inverse) ? sum * inverse * args.scale : not_a_number();
}

template <PictureSumShape Shape>
SPECTRAL_INLINE void overlap_add_picture(const PictureSumArgs& args) {
  constexpr PictureSumShape kShape = Shape;
  constexpr int kBytes = block_bytes(Shape);
  __shared__ uint4 shared[kBytes / 16];
  Byte* const stretch = reinterpret_cast<Byte*>(shared);
  const unsigned parts = divide_up(args.line_bytes, kBytes);
  const int y = blockIdx.x / parts;
  const int first = blockIdx.x % parts * kBytes;
  const int bytes = lesser(kBytes, args.line_bytes - first);
  copy_together(stretch, args.source + y * args.stride + first, bytes);
  SPECTRAL_UNROLL
  for (int index = 0; index < Shape.count; ++index) {
    const SummedComponent component = kShape.components[index];
    const int pixels = kBytes / component.pixel_stride;
    const int left = first / component.pixel_stride;
    float values[kBytes / kSumThreads];
    SPECTRAL_UNROLL
    for (int round = 0; round * kSumThreads < pixels; ++round) {
      const int x = lesser<int>(left + round * kSumThreads + threadIdx.x, component.width - 1);
      values[round] =
          estimate_pixel<Shape>(args, component, x, y) - (Shape.is_luma ? mix_at<Shape.word>(args.luma, 3, x, y) : 0);
    }
    __syncthreads();
    SPECTRAL_UNROLL
    for (int round = 0; round * kSumThreads < pixels; ++round) {
      const int at = round * kSumThreads + threadIdx.x;
      if (at < pixels && left + at < component.width && values[round] == values[round])
        write_pixel<Shape.word>(stretch + component.offset + at * component.pixel_stride, component, values[round],
                                Shape.is_luma);
    }
  }
  __syncthreads();
  copy_together(args.output + y * args.stride + first, stretch, bytes);
}

}  // namespace spectral
