// Reads one tile of one component where it lies in the picture.
#pragma once

#include "cuda/launch.h"
#include "steps/tiles/pixels.h"

namespace spectral {

template <const TileShape& Shape>
class TileLoad {
 public:
  using Args = TileArgs;
  static constexpr int kParts = 1;
  static constexpr int kWidth = Shape.x.fft_size;
  static constexpr int kHeight = Shape.y.fft_size;
  static constexpr int kFirst = 0;
  static constexpr int kLast = Shape.x.size;
  static constexpr int kLines = Shape.y.size;
  static constexpr bool kRemovesMean = Shape.remove_mean;

  SPECTRAL_INLINE TileLoad(const Args& args, const Launch& launch, int row)
      : args_(args), window_(static_cast<const float*>(__builtin_assume_aligned(launch.window, 16))) {
    const unsigned in_job = launch.first_row + row;
    const unsigned tile = in_job / Shape.components;
    const unsigned tile_row = tile / args.columns;
    taps_ = args.taps + in_job % Shape.components;
    left_ = static_cast<int>(tile - tile_row * args.columns) * Shape.x.step + Shape.x.origin;
    const TileRowPlace place = tile_row_place(args, Shape.y.step, Shape.y.origin, tile_row);
    top_ = place.top;
    offset_ = place.offset;
  }

  SPECTRAL_INLINE float raw(int x, int y) const {
    const Int64 column = edge_index(Shape.edges, left_ + x, args_.width);
    const Int64 line = edge_index(Shape.edges, top_ + y, args_.height);
    if (Shape.edges == Edges::zero && (column < 0 || line < 0)) return 0;
    return read([&](int tap) { return address(tap, column, line); });
  }

  SPECTRAL_INLINE bool is_inside() const {
    return Shape.edges == Edges::drop ||
           (left_ >= 0 && left_ <= args_.width - kLast && top_ >= 0 && top_ <= args_.height - kLines);
  }

  // As raw(), for a tile that is_inside().
  SPECTRAL_INLINE float inner(int x, int y) const {
    return read(
        [&](int tap) { return address(tap, left_, top_) + y * taps_[tap].stride + Int64{x} * pixel_stride(tap); });
  }

  SPECTRAL_INLINE float weight(int x, int y) const { return column_weight(x) * line_weight(y); }

  // The window along x, with the scale of the pixel format.
  SPECTRAL_INLINE float column_weight(int x) const {
    return (Shape.word == PixelWord::f32 ? 1 : kCodeScale) * (Shape.mixed == 1 ? taps_->gain : 1) *
           (Shape.windowed ? __ldg(window_ + kLines + x) : 1);
  }

  // Lane l < Pairs gets columns l and l + Pairs as real and imaginary parts, less the mean and windowed along y only.
  // It may use kLines * Pairs values of the team's scratch.
  template <int Pairs, class Team>
  SPECTRAL_INLINE void fill(const Team& team, Complex<float>* points) const {
    const int x = team.lane_in(0, Pairs) ? team.lane : 0;
    const bool has_second = team.lane_in(0, kLast - Pairs);
    if (Shape.edges != Edges::drop && team.any_team(!is_inside())) {
      // The few tiles on the edges go through shared memory, which keeps the slow code short.
#pragma unroll 2
      for (int y = 0; y < kLines && team.lane_in(0, Pairs); ++y)
        team.scratch[y * Pairs + x] = {raw(x, y), has_second ? raw(x + Pairs, y) : 0};
      team.sync();
      SPECTRAL_UNROLL
      for (int y = 0; y < kLines; ++y) points[y] = team.scratch[y * Pairs + x];
    } else {
      const Byte* lines[Shape.mixed];
      SPECTRAL_UNROLL
      for (int tap = 0; tap < Shape.mixed; ++tap) lines[tap] = address(tap, left_ + x, top_);
      SPECTRAL_UNROLL
      for (int y = 0; y < kLines; ++y) {
        points[y].re = read([&](int tap) { return lines[tap]; });
        points[y].im = has_second ? read([&](int tap) { return lines[tap] + Pairs * pixel_stride(tap); }) : 0;
        SPECTRAL_UNROLL
        for (int tap = 0; tap < Shape.mixed; ++tap) lines[tap] += taps_[tap].stride;
      }
    }
    float mean = 0;
    if constexpr (kRemovesMean) {
      float sum = 0;
      SPECTRAL_UNROLL
      for (int y = 0; y < kLines; ++y) sum += points[y].re + points[y].im;
      mean = static_cast<float>(team.sum(team.lane_in(0, Pairs) ? double{sum} : 0) / (kLast * kLines));
    }
    SPECTRAL_UNROLL
    for (int y = 0; y < kLines; ++y) {
      if constexpr (kRemovesMean) points[y] = {points[y].re - mean, points[y].im - (has_second ? mean : 0)};
      if constexpr (Shape.windowed) points[y] = {points[y].re * line_weight(y), points[y].im * line_weight(y)};
    }
  }

 private:
  SPECTRAL_INLINE float line_weight(int y) const { return Shape.windowed ? window_[y] : 1; }
  SPECTRAL_INLINE int pixel_stride(int tap) const {
    return Shape.pixel_stride != 0 ? Shape.pixel_stride : taps_[tap].pixel_stride;
  }

  SPECTRAL_INLINE const Byte* address(int tap, Int64 column, Int64 line) const {
    return taps_[tap].data + offset_ + line * taps_[tap].stride + column * pixel_stride(tap);
  }

  template <class Address>
  SPECTRAL_INLINE float read(const Address& address_in) const {
    float sum = 0;
    SPECTRAL_UNROLL
    for (int tap = 0; tap < Shape.mixed; ++tap) {
      const float code = read_pixel<Shape.word, Shape.masked != 0>(address_in(tap), taps_[tap].shift, taps_[tap].mask);
      sum = Shape.mixed == 1 ? code : fmaf(code, taps_[tap].gain, sum);
    }
    return sum;
  }

  const Args& args_;
  const float* window_;  // Along y, and then along x.
  const Tap* taps_;
  int left_;
  Int64 top_;
  Int64 offset_;
};

}  // namespace spectral
