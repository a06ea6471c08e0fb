// Chooses how a team of GPU threads transforms a frame or a tile.
#include <algorithm>
#include <cmath>
#include <limits>

#include "steps/fft/fft.h"
#include "steps/fft/gpu_lines.h"
#include "steps/fft/gpu_matrix.h"
#include "steps/fft/roots.h"

namespace spectral {
namespace {

constexpr int kWarpTileSide = 64;  // A line lies in one thread's registers.
constexpr int kWarpTilePrime = 13;

// As one line.
std::optional<CostedCode> row_code(const TransformShape& shape, const TransformRoom& room) {
  const int points = transform_points(shape);
  CostedCode best{.cost = std::numeric_limits<double>::infinity()};
  LinePlan plan;
  for (LineChoice choice : line_choices(points, shape.iq || is_packed(shape) ? points : spectrum_width(shape))) {
    TeamShape team = team_of(choice.plan.lanes);
    give_scratch(team, std::max({choice.scratch, points + 2 + std::min(team.size + 1, 16),
                                 room.scratch == 0 ? 0 : room.scratch + 2 * team.size}));
    const double scattered_access = team.size < 16 ? points * (2 + 48.0 / team.size) : 0;
    // A row that only just fills a multiprocessor does with a few registers less, rather than take two kernels.
    if (resident_blocks(team, choice.registers) == 0) choice.registers -= 8;
    const double cost = team_cost(team, 40 + choice.work, choice.registers, room.shared_bytes) + scattered_access;
    if (cost >= best.cost) continue;
    plan = choice.plan;
    plan.lanes = team.size;
    best = {{.team = team, .registers = std::max(choice.registers, choice.held > 20 ? 128 : 80)}, cost};
  }
  if (plan.count == 0) return std::nullopt;
  TransformCode& code = best.code;
  static_cast<KernelCode&>(code) = {"steps/fft/row_fft.cuh",
                                    text("RowFft<", constant("TransformShape", shape), ", ",
                                         constant("TeamShape", code.team), ", ", constant("LinePlan", plan), ">")};
  code.twiddles = line_table(plan);
  if (is_packed(shape)) std::ranges::copy(split_roots(points), std::back_inserter(code.twiddles));
  return best;
}

// An odd number of real samples makes no pairs, but as a matrix its columns do.
std::optional<TransformCode> frame_code(const TransformShape& shape, const TransformRoom& room) {
  std::optional<CostedCode> best = row_code(shape, room);
  if (!shape.iq && !is_packed(shape)) {
    std::optional<CostedCode> folded = matrix_code(shape, room);
    if (folded && (!best || folded->cost < best->cost)) best = std::move(folded);
  }
  return best ? std::optional(std::move(best->code)) : std::nullopt;
}

std::optional<TransformCode> tile_code(const TransformShape& shape, const TransformRoom& room) {
  const int side = std::max(shape.width, shape.height);
  if (side > kWarpTileSide || largest_prime_factor(shape.width * shape.height) > kWarpTilePrime) {
    std::optional<CostedCode> matrix = matrix_code(shape, room);
    return matrix ? std::optional(std::move(matrix->code)) : std::nullopt;
  }
  const int pairs = divide_up(room.tile_width, 2);
  const int lines = divide_up(shape.height, 2);
  TeamShape team{.size = std::max(pairs, lines), .warps = side > 32 ? 2 : 4};
  team.pitch = round_up(
      std::max({2 * lines * (pairs | 1), spectrum_bins(shape) + 2 + std::min(team.size + 1, 16), room.scratch}), 2);
  // Teams of one warp then lie side by side in the banks, which they use 16 bytes at a time.
  while (team.size < 32 && team.pitch / 2 % 8 != team.size % 8) team.pitch += 2;
  return TransformCode{{"steps/fft/tile_fft.cuh", text("TileFft<", constant("TeamShape", team), ">")},
                       team,
                       side > 32   ? 168
                       : side > 16 ? 96
                                   : 64};
}

}  // namespace

LoadCode dense_load_code(const TransformShape& shape) {
  return {{"steps/fft/dense_load.cuh", text("DenseLoad<", constant("TransformShape", shape), ">")}};
}

std::optional<TransformCode> transform_code(const TransformShape& shape, const TransformRoom& room) {
  std::optional<TransformCode> code = room.tile_width > 0 ? tile_code(shape, room) : frame_code(shape, room);
  if (!code) return code;
  code->dense_load = dense_load_code(shape);
  code->row_bytes = Int64{8} * spectrum_bins(shape);
  code->as_stage = {"steps/fft/again.cuh",
                    text("TransformStep<", code->type, ", ", constant("TransformShape", shape), ">")};
  return code;
}

}  // namespace spectral
