// Overlap-add on the GPU. A block copies a stretch of the source to shared memory, changes what was taken, and writes
// the stretch out whole, so that no store is strided. Each sum is one thread's, in the order of the frames.
#pragma once

#include "cuda/launch.h"
#include "steps/overlap_add/merge.h"

namespace spectral {

template <class Vector>
SPECTRAL_INLINE bool copy_as(Byte* to, const Byte* from, int bytes) {
  if ((reinterpret_cast<Bits64>(to) | reinterpret_cast<Bits64>(from) | bytes) % sizeof(Vector) != 0) return false;
  for (int at = threadIdx.x; at < bytes / static_cast<int>(sizeof(Vector)); at += kMergeThreads)
    reinterpret_cast<Vector*>(to)[at] = reinterpret_cast<const Vector*>(from)[at];
  return true;
}

// By the whole block, in the widest vectors that the addresses allow.
SPECTRAL_INLINE void copy_together(Byte* to, const Byte* from, int bytes) {
  if (!copy_as<uint4>(to, from, bytes) && !copy_as<unsigned>(to, from, bytes)) copy_as<Byte>(to, from, bytes);
}

// The sums of one row's sample `n`. The last is that of the weights.
template <SignalMergeShape Shape>
SPECTRAL_INLINE void sum_sample(const SignalMergeArgs& args, int row, Int64 n, float (&sums)[Shape.frames.parts + 1]) {
  constexpr FrameShape kFrames = Shape.frames;
  constexpr int kParts = kFrames.parts;
  constexpr int kMost = divide_up(Shape.span, lesser(kFrames.hop, Shape.span));
  const auto plane = [&](int part) {
    return Int64{part < kParts ? row * kParts + part : kFrames.channels * kParts} * Shape.span;
  };
  SPECTRAL_UNROLL
  for (int part = 0; part <= kParts; ++part)
    sums[part] = n < args.carried_end ? args.carried[plane(part) + n - args.begin] : 0;
  const Int64 since = n - args.source.first_start;
  const unsigned place = since < 0 || since > 0x7fffffff ? 0x7fffffff : since;
#pragma unroll 8
  for (int back = kMost - 1; back >= 0; --back) {
    const unsigned frame = place / kFrames.hop - back;
    const unsigned at = place % kFrames.hop + back * kFrames.hop;
    const bool counts = (frame < args.frames) & (at < Shape.span);
    const Int64 own = Int64{frame} * kFrames.channels + row;
    const float weight = Shape.weighted && counts ? __ldg(args.window + at) : 0;
    SPECTRAL_UNROLL
    for (int part = 0; part < kParts; ++part) {
      float value = counts ? __ldcs(args.rows + (own * kFrames.fft_size + kFrames.offset + at) * kParts + part) : 0;
      if (kFrames.remove_mean && counts) value = fmaf(weight, args.mean_gain * (&args.means[own].re)[part], value);
      sums[part] = fmaf(Shape.weighted ? weight : 1, value, sums[part]);
    }
    sums[kParts] = fmaf(weight, weight, sums[kParts]);
  }
  SPECTRAL_UNROLL
  for (int part = 0; part <= kParts; ++part) {
    if (n >= args.end && (part < kParts || row == 0)) args.to_carry[plane(part) + n - args.end] = sums[part];
  }
}

template <SignalMergeShape Shape>
SPECTRAL_INLINE void merge_signal(const SignalMergeArgs& args) {
  constexpr FrameShape kFrames = Shape.frames;
  constexpr int kParts = kFrames.parts;
  constexpr int kStride = sample_stride(kFrames);
  constexpr int kSamples = merged_samples(kStride);
  __shared__ uint4 shared[divide_up(kSamples * kStride, 16)];
  Byte* const stretch = reinterpret_cast<Byte*>(shared);
  const Int64 first = args.begin + Int64{blockIdx.x} * kSamples;
  const auto until = [&](Int64 end) {
    return static_cast<int>(greater<Int64>(0, lesser<Int64>(end - first, kSamples)));
  };
  const int out = until(args.end);
  const int present = lesser(out, until(args.source.length));
  copy_together(stretch, sample_address(kFrames, args.source, 0, first), present * kStride);
  for (int at = present * kStride + threadIdx.x; at < out * kStride; at += kMergeThreads)
    stretch[at] = kFrames.format == SampleFormat::u8 ? 128 : 0;
  __syncthreads();
#pragma unroll 4
  for (int item = threadIdx.x; item < kSamples * kFrames.channels; item += kMergeThreads) {
    const int sample = item % kSamples;
    const int row = item / kSamples;
    if (sample >= until(args.reach)) continue;
    float sums[kParts + 1];
    sum_sample<Shape>(args, row, first + sample, sums);
    const int channel = kFrames.listed ? __ldg(args.channels + row) : row;
    if (sample >= out || channel < 0 || (Shape.weighted && sums[kParts] < args.least_weight)) continue;
    SPECTRAL_UNROLL
    for (int part = 0; part < kParts; ++part) {
      merge_sample<kFrames.format>(
          stretch + sample * kStride + (channel * kParts + part) * sample_bytes(kFrames.format),
          Shape.weighted ? sums[part] / sums[kParts] : sums[part], kFrames.mixed, kParts);
    }
  }
  __syncthreads();
  copy_together(args.output + (first - args.begin) * kStride, stretch, out * kStride);
}

// The new value of a pixel, or NaN if the source passes.
template <PictureMergeShape Shape>
SPECTRAL_INLINE float estimate_pixel(const PictureMergeArgs& args, const MergedComponent& component, int x, int y) {
  const MergedGrid& grid = args.grids[component.grid];
  const Covering across = covering(Shape.x, grid.columns, x);
  const Covering down = covering(Shape.y, grid.lines, y);
  float sum = 0;
#pragma unroll 2
  for (int lower = 0; lower < divide_up(Shape.y.size, lesser(Shape.y.step, Shape.y.size)); ++lower) {
#pragma unroll 4
    for (int later = 0; later < divide_up(Shape.x.size, lesser(Shape.x.step, Shape.x.size)); ++later) {
      const int line = down.first + lower;
      const int column = across.first + later;
      const bool counts = (line < down.end) & (column < across.end);
      const int tile_y = counts ? y - Shape.y.origin - line * Shape.y.step : 0;
      const int tile_x = counts ? x - Shape.x.origin - column * Shape.x.step : 0;
      const unsigned row = counts ? (line * grid.columns + column) * grid.components + component.index : 0;
      const float weight = __ldg(args.window_y + tile_y) * __ldg(args.window_x + tile_x);
      float value = __ldg(grid.rows + ((row * Shape.y.fft_size + tile_y) * Shape.x.fft_size + tile_x));
      if (Shape.remove_mean) value = fmaf(weight, grid.means[row].re * grid.mean_gains[component.index], value);
      if (counts) sum = fmaf(weight, value, sum);
    }
  }
  const float inverse = __ldg(grid.inverse_x + x) * __ldg(grid.inverse_y + y);
  return is_covered(inverse) ? sum * inverse * args.scale : not_a_number();
}

template <PictureMergeShape Shape>
SPECTRAL_INLINE void merge_picture(const PictureMergeArgs& args) {
  constexpr PictureMergeShape kShape = Shape;
  constexpr int kBytes = merged_bytes(Shape);
  __shared__ uint4 shared[kBytes / 16];
  Byte* const stretch = reinterpret_cast<Byte*>(shared);
  const unsigned parts = divide_up(args.line_bytes, kBytes);
  const int y = blockIdx.x / parts;
  const int first = blockIdx.x % parts * kBytes;
  const int bytes = lesser(kBytes, args.line_bytes - first);
  copy_together(stretch, args.source + y * args.stride + first, bytes);
  SPECTRAL_UNROLL
  for (int index = 0; index < Shape.count; ++index) {
    const MergedComponent component = kShape.components[index];
    __syncthreads();
    SPECTRAL_UNROLL
    for (int next = 0; next < kBytes / component.pixel_stride; next += kMergeThreads) {
      const int at = next + threadIdx.x;
      const int x = lesser(first / component.pixel_stride + at, component.width - 1);
      float value = estimate_pixel<Shape>(args, component, x, y);
      if (Shape.is_luma) value -= luma_at<Shape.word>(args.luma, x, y);
      if (at < kBytes / component.pixel_stride && first / component.pixel_stride + at < component.width &&
          value == value)
        merge_pixel<Shape.word>(stretch + component.offset + at * component.pixel_stride, component, value,
                                Shape.is_luma);
    }
  }
  __syncthreads();
  copy_together(args.output + y * args.stride + first, stretch, bytes);
}

}  // namespace spectral
