// How a team transforms one row: Stockham passes in registers, with an exchange through shared memory between them.
#pragma once

#include "cuda/launch.h"
#include "steps/fft/bins.h"

namespace spectral {

constexpr int kMaxPasses = 4;

struct RowPasses {
  TransformShape transform;
  TeamShape team;
  int count = 0;
  int radix[kMaxPasses] = {};
};

// The product of the radices of earlier passes.
constexpr int done_before(const RowPasses& passes, int pass) {
  int product = 1;
  for (int earlier = 0; earlier < pass; ++earlier) product *= passes.radix[earlier];
  return product;
}

// Each pass after the first has a table [radix][done_before]. The roots for split_real() follow as pass `count`.
constexpr int twiddle_offset(const RowPasses& passes, int pass) {
  int offset = 0;
  for (int earlier = 1; earlier < pass; ++earlier) offset += done_before(passes, earlier + 1);
  return offset;
}

// The first pass writes with its radix as the stride. Made odd, that meets each bank once.
constexpr int first_stride(const RowPasses& passes) { return passes.radix[0] | 1; }

}  // namespace spectral
