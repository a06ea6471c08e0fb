// How some threads do a complex DFT: Stockham passes in registers, with an exchange through shared memory between them.
#pragma once

#include "core/portable.h"

namespace spectral {

constexpr int kMaxPasses = 5;

// If the radices multiply to more than `points`, the DFT is Bluestein's convolution with a chirp, of that length.
struct LinePlan {
  int points = 1;
  int outputs = 1;  // Only so many bins are wanted.
  int lanes = 1;
  int count = 0;
  int radix[kMaxPasses] = {};
};

// The product of the radices of earlier passes.
constexpr int done_before(const LinePlan& plan, int pass) {
  int product = 1;
  for (int earlier = 0; earlier < pass; ++earlier) product *= plan.radix[earlier];
  return product;
}

constexpr int pass_length(const LinePlan& plan) { return done_before(plan, plan.count); }
constexpr bool is_chirped(const LinePlan& plan) { return pass_length(plan) != plan.points; }

// A convolution's way back. Its first pass takes the points where the last one of `plan` has left them.
constexpr LinePlan reversed(LinePlan plan) {
  for (int pass = 0; 2 * pass < plan.count; ++pass) {
    const int radix = plan.radix[pass];
    plan.radix[pass] = plan.radix[plan.count - 1 - pass];
    plan.radix[plan.count - 1 - pass] = radix;
  }
  return plan;
}

// The first pass writes with its radix as the stride. Made odd, that meets each bank once.
constexpr int first_stride(const LinePlan& plan) { return plan.radix[0] | 1; }

// Each pass after the first has a table [radix][done_before] of the powers of each butterfly's root.
constexpr int twiddle_offset(const LinePlan& plan, int pass) {
  int offset = 0;
  for (int earlier = 1; earlier < pass; ++earlier) offset += done_before(plan, earlier + 1);
  return offset;
}

constexpr int radix_sum(const LinePlan& plan, int passes) {
  int sum = 0;
  for (int pass = 0; pass < passes; ++pass) sum += plan.radix[pass];
  return sum;
}

// Where the parts of a plan's table start, after the twiddles. The lines of a row that is folded into a matrix are
// `turned`: they go on with the passes of its columns, and so need further roots.
struct LineTables {
  int back = 0;    // With a chirp: the twiddles of the reversed plan,
  int filter = 0;  // the spectrum to multiply by,
  int chirp = 0;   // and the chirp.
  int turns = 0;   // For each pass [radix][turned], or with a chirp [turned][points] in its place on the way in.
  int end = 0;
};

constexpr LineTables line_tables(const LinePlan& plan, int turned) {
  const int back = twiddle_offset(plan, plan.count);
  if (!is_chirped(plan)) return {back, back, back, back, back + turned * radix_sum(plan, plan.count)};
  const int filter = back + twiddle_offset(reversed(plan), plan.count);
  const int turns = filter + pass_length(plan) + plan.points;
  return {back, filter, turns - plan.points, turns, turns + turned * plan.points};
}

}  // namespace spectral
