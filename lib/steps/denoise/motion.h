// The grid passes that find how blocks of a picture have moved, from coarse to fine.
#pragma once

#include "steps/rasters/raster.h"

namespace spectral {

// The mean of each four pixels.
struct HalvePass : RasterPass {
  static constexpr const char* kHeader = "steps/denoise/motion.h";
  static constexpr const char* kName = "HalvePass";

  Raster from;

  SPECTRAL_INLINE void run(int x, int y) const {
    const float* const upper = from.line(2 * y) + Int64{2} * x;
    const float* const lower = upper + from.pitch;
    to.line(y)[x] = (upper[0] + upper[1] + lower[0] + lower[1]) / 4;
  }
};

constexpr int kBlockSide = 16;

struct Shift {
  int x;
  int y;
};

// The vector of each block of `own`, to where it lies in `other`. A vector moves away from what the coarser level says
// only for a clear gain, as one that fits the noise would keep that.
struct MatchPass {
  static constexpr const char* kHeader = "steps/denoise/motion.cuh";
  static constexpr const char* kName = "MatchPass";

  // On the GPU a warp has a block.
  static constexpr int kThreads = 128;
  static constexpr int kRegisters = 64;
  static constexpr int kBlocksTogether = kThreads / 32;

  Raster own;
  Raster other;         // With the same pitch.
  VectorField coarser;  // Without values at the coarsest level.
  VectorField vectors;

  constexpr int columns() const { return divide_up(vectors.columns, kBlocksTogether); }
  constexpr int lines() const { return vectors.rows; }

  // `distance(a, b)` sums the squared differences of the blocks that start at those pixels of `own` and `other`.
  template <class Distance>
  SPECTRAL_INLINE Complex<float> match(int column, int row, const Distance& distance) const {
    // At the edges, the block gives way so that both lie inside.
    const auto cost_of = [&](Shift shift) {
      const int left = lesser(greater(column * kBlockSide, -shift.x), own.width - kBlockSide - greater(shift.x, 0));
      const int top = lesser(greater(row * kBlockSide, -shift.y), own.height - kBlockSide - greater(shift.y, 0));
      if (lesser(left, left + shift.x) < 0 || lesser(top, top + shift.y) < 0) return 3e38F;
      return distance(own.line(top) + left, other.line(top + shift.y) + left + shift.x);
    };
    const auto parent = [&](int across, int down) {
      if (coarser.values == nullptr) return Complex<float>{0, 0};
      const Complex<float> half = coarser.point(greater(lesser((column + across) / 2, coarser.columns - 1), 0),
                                                greater(lesser((row + down) / 2, coarser.rows - 1), 0));
      return Complex<float>{2 * half.re, 2 * half.im};
    };
    const auto nearest = [](Complex<float> vector) {
      return Shift{static_cast<int>(rintf(vector.re)), static_cast<int>(rintf(vector.im))};
    };
    Complex<float> prior = parent(0, 0);
    Shift best = nearest(prior);
    float cost = cost_of(best);
    for (int candidate = 0; candidate < 3; ++candidate) {
      const Complex<float> vector = candidate == 0   ? parent(column % 2 * 2 - 1, 0)
                                    : candidate == 1 ? parent(0, row % 2 * 2 - 1)
                                                     : Complex<float>{0, 0};
      const Shift shift = nearest(vector);
      const float its = shift.x != best.x || shift.y != best.y ? cost_of(shift) : cost;
      if (its < kClearGain * cost) prior = vector, best = shift, cost = its;
    }
    float around[4];
    for (int steps = 0;; ++steps) {
      int way = 0;
      float least = 3e38F;
      SPECTRAL_UNROLL
      for (int side = 0; side < 4; ++side) {
        around[side] = cost_of(beside(best, side));
        if (around[side] < least) least = around[side], way = side;
      }
      if (steps == kMostSteps || !(least < kClearGain * cost)) break;
      best = beside(best, way);
      prior = {static_cast<float>(best.x), static_cast<float>(best.y)};
      cost = least;
    }
    // The bottom of a parabola, as far as its curvature stands out of the cost.
    const auto refined = [&](int whole, float expected, float before, float after) {
      const float curvature = greater(before + after - 2 * cost, 0.0F);
      const float offset = (0.5F * (before - after) + kDoubt * cost * (expected - static_cast<float>(whole))) /
                           (curvature + kDoubt * cost);
      return greater(before, after) < 3e38F && fabsf(offset) <= 1 ? static_cast<float>(whole) + offset : expected;
    };
    return {refined(best.x, prior.re, around[0], around[1]), refined(best.y, prior.im, around[2], around[3])};
  }

 private:
  static constexpr int kMostSteps = 6;
  static constexpr float kClearGain = 0.85F;
  static constexpr float kDoubt = 0.3F;

  static constexpr Shift beside(Shift shift, int side) {
    return {shift.x + (side == 0 ? -1 : side == 1 ? 1 : 0), shift.y + (side == 2 ? -1 : side == 3 ? 1 : 0)};
  }
};

}  // namespace spectral
