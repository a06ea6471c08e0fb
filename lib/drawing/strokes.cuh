// Strokes on a picture, in two kernels: one notes how near each pixel is to any stroke, and one colours the pixels.
#pragma once

#include "cuda/launch.h"
#include "drawing/strokes.h"

namespace spectral {

// A few threads share the pixels along a stroke's longer axis, and each looks at those across it.
SPECTRAL_INLINE void trace_strokes(const PaintArgs& args) {
  const unsigned thread = blockIdx.x * kPaintThreads + threadIdx.x;
  if (thread / kStrokeThreads >= args.count) return;
  const Stroke stroke = args.strokes[thread / kStrokeThreads];
  const bool is_steep = fabsf(stroke.to.im - stroke.from.im) > fabsf(stroke.to.re - stroke.from.re);
  const auto turned = [&](Complex<float> point) {
    return is_steep ? make_float2(point.im - 0.5F, point.re - 0.5F) : make_float2(point.re - 0.5F, point.im - 0.5F);
  };
  const float2 from = turned(stroke.from);
  const float2 to = turned(stroke.to);
  const float2 way = make_float2(to.x - from.x, to.y - from.y);
  const float inverse_square = 1 / fmaxf(way.x * way.x + way.y * way.y, 1e-12F);
  const float slope = way.x == 0 ? 0 : way.y / way.x;
  const float reach = (args.pen.outline_width + 1) / 2;
  const float lowest = fminf(from.x, to.x);
  const float highest = fmaxf(from.x, to.x);
  const int last = floorf(clamp(highest + reach, -1, (is_steep ? args.height : args.width) - 1));
  for (int x = ceilf(clamp(lowest - reach, 0, last + 1)) + thread % kStrokeThreads; x <= last; x += kStrokeThreads) {
    const float middle = from.y + (clamp(x, lowest, highest) - from.x) * slope;
    const int top = floorf(clamp(middle + 1.5F * reach, -1, (is_steep ? args.width : args.height) - 1));
    for (int y = ceilf(clamp(middle - 1.5F * reach, 0, top + 1)); y <= top; ++y) {
      const float share = __saturatef(((x - from.x) * way.x + (y - from.y) * way.y) * inverse_square);
      const float depth = reach - hypotf(x - from.x - share * way.x, y - from.y - share * way.y);
      unsigned* const noted = args.depths + (is_steep ? Int64{x} * args.width + y : Int64{y} * args.width + x);
      if (depth > 0) atomicMax(noted, (__float_as_uint(depth) & ~255U) | stroke.ink);
    }
  }
}

template <PixelWord Word>
SPECTRAL_INLINE float code_at(const Tap& tap, int x, int y) {
  return read_pixel<Word, true>(tap.data + y * tap.stride + Int64{x} * tap.pixel_stride, tap.shift, tap.mask) *
         kCodeScale;
}

template <PixelWord Word>
SPECTRAL_INLINE float chroma_at(const PaintArgs& args, const Tap& tap, int x, int y) {
  const float across = clamp(x * args.coding.subsampling.re + args.coding.siting.re, 0, args.chroma_width - 1);
  const float down = clamp(y * args.coding.subsampling.im + args.coding.siting.im, 0, args.chroma_height - 1);
  const auto between = [](float place, const auto& value_at) {
    const float before = value_at(floorf(place));
    return before + (value_at(ceilf(place)) - before) * (place - floorf(place));
  };
  return between(
      down, [&](int line) { return between(across, [&](int column) { return code_at<Word>(tap, column, line); }); });
}

template <PixelWord Word>
SPECTRAL_INLINE void colour_pixels(const PaintArgs& args) {
  const unsigned parts = divide_up(args.width, kPaintThreads);
  const int x = blockIdx.x % parts * kPaintThreads + threadIdx.x;
  const int y = blockIdx.x / parts;
  if (x >= args.width) return;
  const float codes[] = {code_at<Word>(args.taps[0], x, y), chroma_at<Word>(args, args.taps[1], x, y),
                         chroma_at<Word>(args, args.taps[2], x, y)};
  const Int64 at = Int64{y} * args.width + x;
  const unsigned noted = args.depths[at];
  if (noted != 0) args.depths[at] = 0;
  const float depth = __uint_as_float(noted & ~255U);
  const unsigned heat = args.heat.at(x, y);
  const float shade = 1 - args.pen.outline_opacity * __saturatef(depth);
  const float ink = __saturatef(depth - (args.pen.outline_width - args.pen.width) / 2);
  unsigned pixel = 0xff;
  SPECTRAL_UNROLL
  for (int part = 0; part < 3; ++part) {
    const float* const weights = args.coding.matrix[part];
    const float level =
        clamp(weights[0] * codes[0] + weights[1] * codes[1] + weights[2] * codes[2] + weights[3], 0, 255);
    const float behind = shade * HeatMap::tinted(level, heat, 16 - 8 * part);
    pixel =
        pixel << 8 | __float2uint_rn(behind + ((args.pen.inks[noted & 255] >> (16 - 8 * part) & 255) - behind) * ink);
  }
  const int key_line = y - (args.height - args.key.height);
  args.output[at] = key_line >= 0 && x < args.key.width ? args.key.pixels[key_line * args.key.width + x] : pixel;
}

}  // namespace spectral
