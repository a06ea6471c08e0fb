// A patch on the GPU. Each warp has one line of the spectrum, and each of its lanes one tile.
#pragma once

#include "steps/denoise/patches.h"
#include "steps/fft/butterflies.cuh"

#define SPECTRAL_VECTOR_LAMBDA

namespace spectral {

SPECTRAL_INLINE Real quotient(Real a, Real b) { return a * quick_reciprocal(b); }
SPECTRAL_INLINE Real smaller(Real a, Real b) { return fminf(a, b); }
SPECTRAL_INLINE Real larger(Real a, Real b) { return fmaxf(a, b); }

#include "steps/denoise/lapped.inc"
#include "steps/denoise/rules.inc"

// A rule calls sum() between two calls of read(), and that keeps them apart.
template <class Pass>
class BlockPatch {
 public:
  static constexpr int kLines = 1;

  SPECTRAL_INLINE BlockPatch(const Pass& pass, int x, int y)
      : pass_(pass),
        left_(x * pass.width - Pass::kOverlap),
        first_line_(y * pass.height),
        source_column_(reflect<int>(left_ + threadIdx.x, pass.to.width)) {
    SPECTRAL_UNROLL
    for (int back = 0; back < kSide / kStep; ++back)
      squares_[back] = 0.5F - 0.5F * cospif((2 * (threadIdx.x % kStep + back * kStep) + 1.0F) / kSide);
  }

  SPECTRAL_INLINE void run() {
    const int end = lesser(first_line_ + pass_.height, pass_.to.height);
#pragma unroll 1
    for (top_ = first_line_ - kHalf; top_ < end; top_ += kHalf) {
      filter_tile(pass_, *this);
      __syncthreads();
      add_columns(end);
    }
  }

  static SPECTRAL_INLINE bool is_first(int /*line*/) { return warp() == 0; }

  SPECTRAL_INLINE void read(int input, int /*line*/, Point (&bins)[Pass::kSide]) const {
    if (threadIdx.x < Pass::kGpuColumns) {
      const Raster& from = pass_.from[input];
      float pixels[kSide];
      if (top_ >= 0 && top_ + kSide <= from.height) {
        const float* pixel = from.line(top_) + source_column_;
        SPECTRAL_UNROLL
        for (int y = 0; y < kSide; ++y, pixel += from.pitch) pixels[y] = __ldg(pixel);
      } else {
        SPECTRAL_UNROLL
        for (int y = 0; y < kSide; ++y) pixels[y] = __ldg(from.line(reflect(top_ + y, from.height)) + source_column_);
      }
      Point lines[kSide / 2];
      transform_column<kSide>([&](int y) { return pixels[y]; }, &lines[0]);
      SPECTRAL_UNROLL
      for (int line = 0; line < kSide / 2; ++line) own_column(line) = lines[line];
    }
    __syncthreads();
    transform_line<kSide>([&](int x) { return shared().columns[warp()][x % kStep][lane() + x / kStep]; }, bins);
  }

  // Each lane takes the first columns of its tile, from all tiles that lie over them.
  SPECTRAL_INLINE void write(int /*line*/, const Point (&bins)[Pass::kSide], float weight) const {
    Point sums[kStep];
    restore_line<kSide>(bins, [&](int x, Point value) {
      const auto from_left = [&](float own) { return __shfl_up_sync(~0U, own, x / kStep); };
      sums[x % kStep] = x < kStep ? value : sums[x % kStep] + Point{from_left(value.re), from_left(value.im)};
    });
    __syncwarp();
    SPECTRAL_UNROLL
    for (int x = 0; x < kStep; ++x) shared().columns[warp()][x][lane()] = sums[x];
    if (warp() == 0) shared().weights[lane()] = weight;
  }

  // The sums take turns in two arrays, as a warp may be one call ahead.
  SPECTRAL_INLINE float sum(float value) {
    auto& parts = shared().parts[turn_ ^= 1];
    parts[warp()][lane()] = value;
    __syncthreads();
    float total = 0;
    SPECTRAL_UNROLL
    for (int line = 0; line < kSide / 2; ++line) total += parts[line][lane()];
    return total;
  }

  template <class ValueAt>
  SPECTRAL_INLINE float gather(const ValueAt& value_at) const {
    return value_at(left_ + lane() * kStep, top_);
  }

  template <class WriteAt>
  SPECTRAL_INLINE void scatter(float value, const WriteAt& write_at) const {
    if (warp() == 0 && is_own(lane() * kStep) && top_ >= first_line_) write_at(left_ + lane() * kStep, top_, value);
  }

 private:
  static constexpr int kSide = Pass::kSide;
  static constexpr int kHalf = Pass::kHalf;
  static constexpr int kStep = Pass::kStep;

  // Columns that are a step apart lie together, with a pitch that spreads the others over the banks.
  struct Shared {
    Point columns[kSide / 2][kStep][32 + 16 / kStep];
    float parts[2][kSide / 2][32];
    float weights[32];
  };

  static SPECTRAL_INLINE Shared& shared() {
    __shared__ Shared memory;
    return memory;
  }
  static SPECTRAL_INLINE int warp() { return threadIdx.x / 32; }
  static SPECTRAL_INLINE int lane() { return threadIdx.x % 32; }
  static SPECTRAL_INLINE Point& own_column(int line) {
    return shared().columns[line][threadIdx.x % kStep][threadIdx.x / kStep];
  }

  SPECTRAL_INLINE bool is_own(int column) const {
    return column >= Pass::kOverlap && column < Pass::kOverlap + pass_.width && left_ + column < pass_.to.width;
  }

  // Adds this row of tiles to each thread's column, and writes the lines that are then complete.
  SPECTRAL_INLINE void add_columns(int end) {
    constexpr Lapping<kSide> lapping;
    if (!is_own(threadIdx.x)) return;
    float weight = 0;
    SPECTRAL_UNROLL
    for (int back = 0; back < kSide / kStep; ++back) {
      weight += shared().weights[threadIdx.x / kStep - back] * squares_[back];
    }
    Point lines[kSide / 2];
    SPECTRAL_UNROLL
    for (int line = 0; line < kSide / 2; ++line) lines[line] = own_column(line);
    restore_column<kSide>(lines, [&](int y, float value) {
      const float sum = value + (y < kHalf ? sums_[y] : 0);
      const float total = weight * lapping.squares[y] + (y < kHalf ? totals_[y] : 0);
      if (y >= kHalf) {
        sums_[y - kHalf] = sum;
        totals_[y - kHalf] = total;
      } else if (top_ >= first_line_ && top_ + y < end) {
        pass_.to.line(top_ + y)[left_ + static_cast<int>(threadIdx.x)] = quotient(sum, total * (kSide * kSide / 2));
      }
    });
  }

  const Pass& pass_;
  int left_;
  int first_line_;
  int source_column_;
  int top_ = 0;
  int turn_ = 0;
  float squares_[kSide / kStep];  // Of the window over this thread's column, in each tile.
  float sums_[kHalf] = {};
  float totals_[kHalf] = {};
};

template <class Pass>
SPECTRAL_INLINE void run_block(const Pass& pass, int x, int y) {
  BlockPatch<Pass>(pass, x, y).run();
}

}  // namespace spectral
