#include "steps/fft/cpu_sizes.h"

#include <cmath>
#include <map>

namespace spectral::cpu {
namespace {

// Fewer passes are better, and then more even ones. A butterfly that outgrows the registers counts as two, unless
// it is a whole transform of under 32 points.
struct Passes {
  std::vector<int> radices;
  int cost = 0;
};

Passes best_passes(int length, bool first, int registers, std::map<int, Passes>& later) {
  if (length == 1) return {};
  if (!first && later.contains(length)) return later[length];
  Passes best;
  for (const int radix : kRadices) {
    if (radix == 1 || length % radix != 0 || (!first && radix > kMaxLaterRadix)) continue;
    Passes passes = best_passes(length / radix, false, registers, later);
    passes.radices.insert(passes.radices.begin(), radix);
    const bool spills = registers < 32 && radix > 10 && !(first && radix == length && radix < 32);
    passes.cost += 1000 + radix * (first ? 2 : 3) + (spills ? 1100 : 0);
    if (best.radices.empty() || passes.cost < best.cost) best = passes;
  }
  if (!first) later[length] = best;
  return best;
}

}  // namespace

std::vector<int> pass_radices(int length, int registers) {
  std::map<int, Passes> later;
  return length == 1 ? std::vector{1} : best_passes(length, true, registers, later).radices;
}

std::vector<int> block_radices(int length) {
  std::vector<int> radices;
  for (const int radix : kBlockRadices) {
    // Two passes of 4 are quicker than one of 8 and one of 2, and three of 6 than one of 8 and three of 3.
    for (; length % radix == 0 && !(radix == 8 && (length == 16 || (length % 27 == 0 && length % 64 != 0)));
         length /= radix)
      radices.push_back(radix);
  }
  return radices;
}

Matrix best_matrix(int length, int lanes) {
  const auto filled = [lanes](int count) { return static_cast<double>(count) / round_up(count, lanes); };
  Matrix best;
  double best_score = 0;
  for (int rows = 1; rows <= length / rows; ++rows) {
    if (length % rows != 0) continue;
    const int columns = length / rows;
    const Matrix matrix{rows, columns, (filled(rows) + filled(columns)) / 2};
    // A square keeps both sets of transforms short, and so in the cache.
    const double score = matrix.filled / (1 + 0.03 * std::log2(static_cast<double>(columns) / rows));
    if (score > best_score) {
      best = matrix;
      best_score = score;
    }
  }
  return best;
}

Chirp smooth_chirp(int length, int multiple) {
  int padded = round_up(2 * length - 1, multiple);
  while (largest_prime_factor(padded) > 5) padded += multiple;
  return make_chirp(length, length, padded);
}

}  // namespace spectral::cpu
