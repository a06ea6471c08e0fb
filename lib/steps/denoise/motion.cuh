// Block matching on the GPU. Each half of a warp takes every other line of its block.
#pragma once

#include "steps/denoise/motion.h"

namespace spectral {

SPECTRAL_INLINE void run_block(const MatchPass& pass, int x, int row) {
  const int column = x * MatchPass::kBlocksTogether + threadIdx.x / 32;
  if (column >= pass.vectors.columns) return;
  const int lane = threadIdx.x % 32;
  const int first = lane / kBlockSide * pass.own.pitch + lane % kBlockSide;
  const Complex<float> vector = pass.match(column, row, [&](const float* a, const float* b) {
    float sum = 0;
    SPECTRAL_UNROLL
    for (int line = 0; line < kBlockSide; line += 2) {
      const float difference = __ldg(a + first + line * pass.own.pitch) - __ldg(b + first + line * pass.own.pitch);
      sum = fmaf(difference, difference, sum);
    }
    SPECTRAL_UNROLL
    for (int distance = 1; distance < 32; distance *= 2) sum += __shfl_xor_sync(~0U, sum, distance);
    return sum;
  });
  if (lane == 0) pass.vectors.point(column, row) = vector;
}

}  // namespace spectral
