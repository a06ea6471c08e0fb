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

// The team for a kernel that reads through a row of `length` values in global memory.
constexpr TeamShape reading_team(Int64 length) {
  const int size = length <= 256 ? 8 : length <= 4096 ? 32 : length <= 65536 ? 256 : 1024;
  return {.size = size, .warps = greater(4, size / 32)};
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
  bool removes_mean = false;
  int tile_width = 0;       // Without the padding. 0 for frames.
  bool loads_bins = false;  // It gives bins to the first stage, and not samples to a transform.
};

// Transforms a row in a team's registers.
struct TransformCode : KernelCode {
  TeamShape team;
  int registers = 0;  // The most that a thread should use.
  std::vector<Complex<float>> twiddles;
  KernelCode as_stage;  // The same transform, of a row that an earlier stage gives.
};

// Any other stage. Its type has one member, `values`.
struct StageCode : KernelCode {
  // In a fused kernel: the complex values of shared memory that it needs for a row. In 1-D it gets two more a lane.
  int scratch = 0;
  // As a kernel of its own, it has either a team for each row, or so many threads that work alone.
  std::optional<TeamShape> team;
  int threads_per_row = 0;
  bool fuses = true;
  // If this is not 0, the stage loops over frames and calls the rest of the fused kernel, with so many more registers.
  int loop_registers = 0;
};

// A kernel that is no part of a program. `call` is a statement in which `source` is of the type `arguments`.
struct PassCode {
  std::string header;
  std::string arguments;
  std::string call;
  int threads = 0;  // In a block.
};

}  // namespace spectral
