#include "steps/fft/gpu_matrix.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <functional>
#include <limits>
#include <map>

#include "steps/fft/chirp.h"
#include "steps/fft/fft.h"
#include "steps/fft/gpu_lines.h"
#include "steps/fft/matrix_plan.h"
#include "steps/fft/roots.h"

namespace spectral {
namespace {

constexpr double kNever = std::numeric_limits<double>::infinity();
constexpr int kMaxSide = 1 << 14;
constexpr int kMaxTogether = 128;
// What a point's way through global memory costs a kernel, in instructions.
constexpr double kTrafficWork = 50;

// Of the matrices that hold `points`: a tile's own, or any for a row.
std::vector<Matrix> matrices_for(const TransformShape& shape, int points) {
  if (shape.height > 1) return {matrix_of(shape, shape.height, shape.width)};
  std::vector<Matrix> all;
  for (int height = 1; height <= std::min(points, kMaxSide); ++height) {
    if (points % height == 0 && points / height <= kMaxSide) all.push_back(matrix_of(shape, height, points / height));
  }
  return all;
}

class KnownLines {
 public:
  const std::vector<LineChoice>& of(int points) {
    const auto [entry, is_new] = known_.try_emplace(points);
    if (is_new) entry->second = line_choices(points, points);
    return entry->second;
  }

 private:
  std::map<int, std::vector<LineChoice>> known_;
};

// How long shared memory takes when neighbouring threads lie along the lines, or else across them.
int bank_turns(const LineSet& set, bool along) {
  int turns = 0;
  for (int first = 0; first < std::min(set.together * set.line.lanes, 256); first += 16) {
    std::array<int, 16> banks{};
    for (int place = first; place < std::min(first + 16, set.together * set.line.lanes); ++place) {
      const int line = along ? place / set.line.lanes : place % set.together;
      ++banks.at((line * set.pitch + (along ? place % set.line.lanes : place / set.together)) % 16);
    }
    turns += std::ranges::max(banks);
  }
  return turns;
}

LineSet with_best_pitch(const LineSet& least, bool along, bool across) {
  const auto turns = [&](const LineSet& set) {
    return (along ? bank_turns(set, true) : 0) + (across ? bank_turns(set, false) : 0);
  };
  LineSet best = least;
  for (LineSet set = least; ++set.pitch < least.pitch + 16;) {
    if (turns(set) < turns(best)) best = set;
  }
  return best;
}

RootTable columns_table(const MatrixPlan& plan) { return line_table(plan.columns.line); }

RootTable lines_table(const MatrixPlan& plan) {
  const Matrix matrix = matrix_of(plan);
  return line_table(plan.lines.line, matrix.turned(), matrix.height);
}

RootTable joined(RootTable first, const RootTable& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

KernelCode matrix_type(const char* header, const char* name, const TeamShape& team, const MatrixPlan& plan,
                       const std::string& more = "") {
  return {text("steps/fft/", header),
          text(name, "<", constant("TeamShape", team), ", ", constant("MatrixPlan", plan), more, ">")};
}

// One kernel of a split.
struct Part {
  LineSet set;
  TeamShape team;
  int registers = 0;
  double cost = kNever;
};

// What it costs to meet global memory in runs of so many complex values.
double run_penalty(int values) { return 1 + 2.4 * std::max(0.0, 1.0 / values - 1.0 / 16); }

// The same for reading a row's samples and their weights, and writing their columns.
double gather_penalty(int values, bool is_real) { return std::max(1.0, (is_real ? 14.0 : 11.0) / values); }

// And for writing bins across lines. Parts of sectors are dear, and runs that are not aligned end in two.
double scatter_penalty(int values, bool is_aligned) {
  return is_aligned && values >= 8 ? run_penalty(values) : 1 + 28.0 / values;
}

// Of a team that has so many neighbouring columns or lines.
using Penalty = std::function<double(const LinePlan& line, int together)>;

Part best_part(const std::vector<LineChoice>& choices, int count, const Penalty& penalty, int shared_bytes) {
  Part best;
  for (const LineChoice& choice : choices) {
    const int lanes = choice.plan.lanes;
    for (int together = 1; together <= std::min({count, kMaxTogether, 1024 / lanes}); ++together) {
      if (!is_power_of_two(together) && together != count) continue;
      TeamShape team = team_of(std::max(together * lanes, 64));
      team.pitch = together * (choice.scratch + 16);
      team.parts = divide_up(count, together);
      const double traffic = penalty(choice.plan, together);
      const double work = 100 + choice.work + kTrafficWork * traffic / 2 * choice.plan.points / lanes;
      const int registers = choice.registers;
      // Of equals, the smaller team leaves a multiprocessor less idle as it starts and ends.
      const double cost = team.parts * team_cost(team, work, registers, shared_bytes) * (1 + team.size * 1e-4);
      if (cost < best.cost) best = {{choice.plan, together, choice.scratch}, team, registers, cost};
    }
  }
  return best;
}

struct Split {
  Part columns;
  Part lines;
  Part later_columns{.cost = 0};

  double cost() const { return columns.cost + later_columns.cost + lines.cost; }
};

Split best_split(const TransformShape& shape, int points, KnownLines& known, int shared_bytes) {
  Split best;
  const auto consider = [&](const Matrix& matrix, int folds) {
    const auto of_columns = [&](const LinePlan& /*line*/, int together) {
      return 2 * (matrix.is_folded ? gather_penalty(together, !shape.iq) : run_penalty(together));
    };
    // The kernels of a split in three have too little work to hide their traffic behind.
    const auto of_rest = [](const LinePlan& /*line*/, int together) { return 4.4 * run_penalty(together); };
    const auto of_lines = [&](const LinePlan& line, int together) {
      const bool is_aligned = !matrix.is_real && matrix.height % 4 == 0;
      return run_penalty(line.lanes) +
             (matrix.is_folded && line.count > 1 ? scatter_penalty(together, is_aligned) : run_penalty(line.lanes));
    };
    const int first = matrix.height / folds;
    Split split{best_part(known.of(first), folds * matrix.columns(), of_columns, shared_bytes),
                best_part(known.of(matrix.width), matrix.lines(), of_lines, shared_bytes)};
    if (folds > 1) split.later_columns = best_part(known.of(folds), first * matrix.columns(), of_rest, shared_bytes);
    if (split.cost() < best.cost()) best = split;
  };
  for (const Matrix& matrix : matrices_for(shape, points)) consider(matrix, 1);
  for (int width = 64; shape.height == 1 && width <= std::min(1024, points / 1024); ++width) {
    if (points % width != 0) continue;
    const int height = points / width;
    auto folds = static_cast<int>(std::sqrt(height));
    while (height % folds != 0) --folds;
    if (folds > 1 && height / folds <= kMaxSide) consider(matrix_of(shape, height, width), folds);
  }
  return best;
}

// The first and the last end with tables `chirp` and `filter`, if those are not empty.
std::vector<TransformCode> kernels_of(const TransformShape& shape, Split split, const RootTable& chirp = {},
                                      const RootTable& filter = {}) {
  auto& [columns, lines, later] = split;
  MatrixPlan plan{.transform = shape,
                  .columns = with_best_pitch(columns.set, false, true),
                  .lines = with_best_pitch(lines.set, true, shape.height == 1),
                  .later_columns = with_best_pitch(later.set, false, true)};
  const Matrix matrix = matrix_of(plan);
  plan.middle_pitch = round_up(matrix.columns(), matrix.columns() < 128 ? 4 : 16);
  columns.team.pitch = plan.columns.together * plan.columns.pitch;
  later.team.pitch = plan.later_columns.together * plan.later_columns.pitch;
  lines.team.pitch = plan.lines.together * plan.lines.pitch;
  const bool has_later = later.set.line.points > 1;
  (has_later ? later : columns).team.runs_backwards = 1;
  const int middle = matrix.height * plan.middle_pitch;
  const LoadCode middle_load = dense_load_code({middle, 1, 1});
  std::vector<TransformCode> kernels{{matrix_type("matrix_columns.cuh", "MatrixColumns", columns.team, plan),
                                      columns.team, columns.registers, joined(columns_table(plan), chirp),
                                      dense_load_code(shape), Int64{8} * middle}};
  if (has_later) {
    const int done = columns.set.line.points;
    kernels.push_back({matrix_type("matrix_later_columns.cuh", "MatrixLaterColumns", later.team, plan), later.team,
                       later.registers, line_table(later.set.line, done, done), middle_load, Int64{8} * middle});
  }
  const auto bins = static_cast<int>(filter.empty() ? spectrum_bins(shape) : filter.size());
  kernels.push_back({matrix_type("matrix_lines.cuh", "MatrixLines", lines.team, plan, text(", ", filter.size())),
                     lines.team, lines.registers, joined(lines_table(plan), filter), middle_load, Int64{8} * bins});
  return kernels;
}

// Bluestein's algorithm over two split transforms.
std::vector<TransformCode> convolution(const TransformShape& shape, const Split& split) {
  const int length = split.columns.set.line.points * split.later_columns.set.line.points * split.lines.set.line.points;
  const int outputs = spectrum_width(shape);
  const Chirp chirp = make_chirp(shape.width, outputs, length);
  RootTable last(outputs);
  std::transform(chirp.chirp.begin(), chirp.chirp.begin() + outputs, last.begin(), conjugated);
  std::vector<TransformCode> kernels = kernels_of(shape, split, chirp.chirp, chirp_filter(chirp));
  std::ranges::move(kernels_of({length, 1, 1}, split, {}, last), std::back_inserter(kernels));
  return kernels;
}

}  // namespace

std::optional<CostedCode> matrix_code(const TransformShape& shape, const TransformRoom& room) {
  KnownLines known;
  MatrixPlan best;
  CostedCode result{.cost = kNever};
  const auto team_for = [&](const MatrixPlan& plan, int padding) {
    const Matrix matrix = matrix_of(plan);
    // A peak search has a lane for each two lines of a tile.
    TeamShape team = team_of(std::max({plan.columns.together * plan.columns.line.lanes,
                                       plan.lines.together * plan.lines.line.lanes, divide_up(shape.height, 2)}));
    give_scratch(team, std::max({plan.columns.together * (plan.columns.pitch + padding),
                                 plan.lines.together * (plan.lines.pitch + padding), matrix.height * plan.middle_pitch,
                                 std::max(spectrum_bins(shape) + 2, room.scratch) + 2 * team.size}));
    return team;
  };
  for (const Matrix& matrix : matrices_for(shape, shape.width)) {
    if (Int64{4} * matrix.width * matrix.height > room.shared_bytes) return std::nullopt;
    for (const LineChoice& down : known.of(matrix.height)) {
      for (const LineChoice& along : known.of(matrix.width)) {
        const MatrixPlan plan{shape,
                              {down.plan, matrix.columns(), down.scratch},
                              {along.plan, matrix.lines(), along.scratch},
                              matrix.columns() | 1};
        const int registers = std::max(down.registers, along.registers);
        const double work =
            60 + down.work + along.work + (2 + 48.0 / std::min(matrix.columns(), 16)) * down.held + 4 * along.held;
        const double cost = team_cost(team_for(plan, 3), work, registers, room.shared_bytes);
        if (cost >= result.cost) continue;
        best = plan;
        result = {{.registers = registers}, cost};
      }
    }
  }
  if (result.cost == kNever) return std::nullopt;
  MatrixPlan padded = best;
  padded.columns = with_best_pitch(best.columns, false, true);
  padded.lines = with_best_pitch(best.lines, false, true);
  if (shared_bytes(team_for(padded, 0)) <= room.shared_bytes) best = padded;
  TransformCode& code = result.code;
  code.team = team_for(best, 0);
  static_cast<KernelCode&>(code) = matrix_type("matrix_fft.cuh", "MatrixFft", code.team, best);
  code.twiddles = joined(columns_table(best), lines_table(best));
  return result;
}

std::vector<TransformCode> split_code(const TransformShape& shape, int shared_bytes) {
  KnownLines known;
  const Split direct = best_split(shape, shape.width, known, shared_bytes);
  Split padded;
  if (shape.height == 1 && (direct.cost() == kNever || largest_prime_factor(shape.width) > 31)) {
    // Lengths of 8 to 16 times a power of two are near enough.
    const int least = shape.width + spectrum_width(shape) - 1;
    const int unit = static_cast<int>(std::bit_ceil(static_cast<unsigned>(divide_up(least, 32))));
    for (int units = divide_up(least, unit); units <= 32; ++units) {
      if (largest_prime_factor(units) > 7) continue;
      const Split split = best_split(shape, units * unit, known, shared_bytes);
      if (split.cost() < padded.cost()) padded = split;
    }
  }
  if (2 * padded.cost() < direct.cost()) return convolution(shape, padded);
  return direct.cost() == kNever ? std::vector<TransformCode>{} : kernels_of(shape, direct);
}

}  // namespace spectral
