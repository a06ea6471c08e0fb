// The parts that GPU kernels are put together from. Each names a template in a .cuh file, with its shape as the
// argument.
#pragma once

#include <array>
#include <bit>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "cuda/launch.h"
#include "spectral/require.h"

namespace spectral {

// `shape` as a constant expression of the type named `type`, whose members are ints, enums, and such structs and
// arrays.
template <class Shape>
std::string constant(std::string_view type, const Shape& shape) {
  static_assert(std::has_unique_object_representations_v<Shape>);
  std::string words;
  for (const int word : std::bit_cast<std::array<int, sizeof(Shape) / sizeof(int)>>(shape))
    words += "ShapeWord{" + std::to_string(word) + "}, ";
  return text("kConstant<", type, "{", words, "}>");
}

// The smallest team that has so many lanes.
constexpr TeamShape team_of(int lanes) {
  if (lanes <= 32) return {.size = lanes};
  return {.size = round_up(lanes, 32), .warps = divide_up(lanes, 32)};
}

// The team for a kernel that reads through a row of `length` values in global memory.
constexpr TeamShape reading_team(Int64 length) {
  return team_of(length <= 256 ? 8 : length <= 4096 ? 32 : length <= 65536 ? 256 : 1024);
}

// A kernel that reads each row before one that needs something of all of it.
struct Survey {
  TeamShape team;
  Int64 note_bytes = 0;  // For each row. They start as zeros.
  int rounds = 1;        // Each later one has the summaries of the one before. For a load of bins.
};

// For summarize(), over `length` terms.
constexpr Survey summing_survey(Int64 length) {
  constexpr int kThreads = 256;
  if (length <= 16384) return {reading_team(length)};
  const auto parts = static_cast<int>(lesser<Int64>(length / 8192, kThreads));
  return {{.size = kThreads, .warps = kThreads / 32, .parts = parts}, Int64{16} * (parts + 1)};
}

struct KernelCode {
  std::string header;
  std::string type;
};

// Reads a row from the input.
struct LoadCode : KernelCode {
  std::vector<float> window;
  std::vector<int> channels;
  int line_floats = 0;
  std::optional<Survey> survey{};  // For when no team has the whole row.
  int tile_width = 0;              // Without the padding. 0 for frames.
  bool loads_bins = false;         // It gives bins to the first stage, and not samples to a transform.
};

// Transforms a row in a team's registers, or if the team has parts does one step of that.
struct TransformCode : KernelCode {
  TeamShape team;
  int registers = 0;  // The most that a thread should use.
  std::vector<Complex<float>> twiddles;
  LoadCode dense_load{};  // Of its input, where another kernel has written that.
  Int64 row_bytes = 0;    // Of its result.
  KernelCode as_stage{};  // The same transform, of a row that an earlier stage gives.
};

// Any other stage. Its type has one member, `values`.
struct StageCode : KernelCode {
  // In a fused kernel: the complex values of shared memory that it needs for a row. In 1-D it gets two more a lane.
  int scratch = 0;
  // As a kernel of its own, it has either a team for each row, or so many threads that work alone.
  std::optional<TeamShape> team;
  int threads_per_row = 0;
  bool fuses = true;
  // If this is not 0, the stage itself calls the rest of the fused kernel, with so many more registers.
  int loop_registers = 0;
  bool is_pointwise = false;       // It needs no scratch, and so also fuses with teams that have only parts of rows.
  std::optional<Survey> survey{};  // Runs before it as a kernel of its own.
};

// As a kernel of its own, it has a thread for each of the `length` values of its result.
inline StageCode pointwise_code(KernelCode type, int length) {
  StageCode code{std::move(type)};
  code.threads_per_row = length;
  code.is_pointwise = true;
  return code;
}

// A kernel that is no part of a program. `call` is a statement in which `source` is of the type `arguments`.
struct PassCode {
  std::string header;
  std::string arguments;
  std::string call;
  int threads = 0;     // In a block.
  int registers = 64;  // The most that a thread should use.
};

}  // namespace spectral
