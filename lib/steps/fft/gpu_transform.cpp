// Chooses how a team of GPU threads transforms a frame or a tile.
#include <algorithm>
#include <cmath>
#include <limits>

#include "steps/fft/fft.h"
#include "steps/fft/roots.h"
#include "steps/fft/row_passes.h"

namespace spectral {
namespace {

constexpr int kMaxPoints = 8192;
constexpr int kMaxRadix = 32;
constexpr int kMaxHeld = 36;  // Points in one thread's registers.
constexpr int kMaxTeam = 512;
constexpr int kWarpsPerBlock = 4;
constexpr int kMaxFusedSide = 64;  // A line lies in one thread's registers.
constexpr int kMaxTilePrime = 13;

int held_points(int points, int radix, int team) { return radix * divide_up(points / radix, team); }

int most_held(const RowPasses& passes) {
  int most = 0;
  for (int pass = 0; pass < passes.count; ++pass) {
    most = std::max(most, held_points(transform_points(passes.transform), passes.radix[pass], passes.team.size));
  }
  return most;
}

// Roughly the instructions issued for a row, counting idle lanes.
double cost(const RowPasses& passes) {
  const int points = transform_points(passes.transform);
  const int team = passes.team.size;
  if (most_held(passes) > kMaxHeld) return std::numeric_limits<double>::infinity();
  double each_lane = 40;
  for (int pass = 0; pass < passes.count; ++pass) {
    const int radix = passes.radix[pass];
    // A large first radix is worth a little more: it needs no twiddles, and prunes more padding.
    each_lane += held_points(points, radix, team) * (2.5 * std::log2(radix) + (pass == 0 ? 10 - radix / 32.0 : 10));
  }
  const double lanes = team <= 32 ? 32.0 / teams_per_warp(passes.team) : team;
  const double scattered_access = team < 16 ? points * (2 + 48.0 / team) : 0;
  return each_lane * lanes + scattered_access;
}

struct Search {
  RowPasses best;
  double best_cost = std::numeric_limits<double>::infinity();

  void extend(RowPasses passes, int remaining) {
    if (remaining == 1 && passes.count > 0) return try_teams(passes);
    if (passes.count == kMaxPasses) return;
    const int pass = passes.count++;
    for (int radix = std::min(remaining, kMaxRadix); radix >= std::min(remaining, 2); --radix) {
      passes.radix[pass] = radix;
      if (remaining % radix == 0) extend(passes, remaining / radix);
    }
  }

  void try_teams(RowPasses passes) {
    for (int size = 1; size <= kMaxTeam; size += size < 32 ? 1 : 32) {
      passes.team = {.size = size, .warps = size <= 32 ? kWarpsPerBlock : size / 32};
      if (const double each = cost(passes); each < best_cost) {
        best = passes;
        best_cost = each;
      }
    }
  }
};

std::vector<Complex<float>> twiddle_table(const RowPasses& passes) {
  std::vector<Complex<float>> table;
  for (int pass = 1; pass < passes.count; ++pass) {
    const int before = done_before(passes, pass);
    const int after = before * passes.radix[pass];
    for (int at = 0; at < after; ++at)
      table.push_back(pass_twiddle(passes.radix[pass], at / before, at % before, before));
  }
  if (is_packed(passes.transform))
    std::ranges::copy(split_roots(transform_points(passes.transform)), std::back_inserter(table));
  return table;
}

std::optional<TransformCode> row_code(const TransformShape& shape, int scratch) {
  const int points = transform_points(shape);
  if (points > kMaxPoints || largest_prime_factor(points) > 7) return std::nullopt;
  Search search;
  search.extend({.transform = shape}, points);
  RowPasses passes = search.best;
  if (passes.count == 0) return std::nullopt;

  TeamShape& team = passes.team;
  team.pitch = std::max({points / passes.radix[0] * first_stride(passes), points + 1 + std::min(team.size + 1, 16),
                         scratch == 0 ? 0 : scratch + 2 * team.size});
  // Teams of one warp then lie side by side in the banks.
  while (team.size < 16 && team.pitch % 16 != team.size) ++team.pitch;
  return TransformCode{{"steps/fft/row_fft.cuh", text("RowFft<", constant("RowPasses", passes), ">")},
                       team,
                       most_held(passes) > 20 ? 128 : 80,
                       twiddle_table(passes)};
}

std::optional<TransformCode> tile_code(const TransformShape& shape, int tile_width, int scratch) {
  const int side = std::max(shape.width, shape.height);
  if (side > kMaxFusedSide || largest_prime_factor(shape.width * shape.height) > kMaxTilePrime) return std::nullopt;
  const int pairs = divide_up(tile_width, 2);
  const int lines = divide_up(shape.height, 2);
  TeamShape team{.size = std::max(pairs, lines), .warps = side > 32 ? 2 : kWarpsPerBlock};
  team.pitch =
      round_up(std::max({2 * lines * (pairs | 1), spectrum_bins(shape) + std::min(team.size + 1, 16), scratch}), 2);
  // Teams of one warp then lie side by side in the banks, which they use 16 bytes at a time.
  while (team.size < 32 && team.pitch / 2 % 8 != team.size % 8) team.pitch += 2;
  return TransformCode{{"steps/fft/tile_fft.cuh", text("TileFft<", constant("TeamShape", team), ">")},
                       team,
                       side > 32   ? 168
                       : side > 16 ? 96
                                   : 64};
}

}  // namespace

std::optional<TransformCode> transform_code(const TransformShape& shape, int tile_width, int scratch) {
  std::optional<TransformCode> code = tile_width > 0 ? tile_code(shape, tile_width, scratch) : row_code(shape, scratch);
  if (code)
    code->as_stage = {"steps/fft/again.cuh",
                      text("TransformStep<", code->type, ", ", constant("TransformShape", shape), ">")};
  return code;
}

}  // namespace spectral
