// Kernel source is put together from pieces, each a template from a .cuh file with its shape as the argument.
#pragma once

#include <array>
#include <bit>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "core/program.h"
#include "cuda/launch.h"
#include "spectral/require.h"

namespace spectral::cuda {

// `shape` as a constant expression of the type named `type`, whose members are ints, enums, and such structs and
// arrays.
template <class Shape>
std::string constant(std::string_view type, const Shape& shape) {
  static_assert(std::has_unique_object_representations_v<Shape>);
  std::string words;
  for (const int word : std::bit_cast<std::array<int, sizeof(Shape) / sizeof(int)>>(shape))
    words += text("ShapeWord{", word, "}, ");
  return text("kConstant<", type, "{", words, "}>");
}

struct Piece {
  std::string header;
  std::string type;
};

struct LoadPiece : Piece {
  std::vector<float> window;
  std::vector<int> channels;
  int line_floats = 0;
  bool removes_mean = false;
  int tile_width = 0;       // Without the padding. 0 for frames.
  bool holds_bins = false;  // Rather than samples.
};

struct TransformPiece : Piece {
  TeamShape team;
  int registers = 0;  // A thread should make do with so many.
  std::vector<Complex<float>> twiddles;
};

struct StepPiece : Piece {
  int scratch =
      0;  // Complex values of a team's shared memory that it needs when fused; in 1-D it gets two more a lane.
  std::optional<TeamShape> team;  // On its own: a team a row, or else
  int threads_per_row = 0;        // so many independent threads.
  bool fuses = true;
};

// Each step defines its own.
LoadPiece load_piece(const FrameSource& source);
LoadPiece load_piece(const TileSource& source);
LoadPiece load_piece(const CrossSource& source);
// Nothing if the fused route does not take the shape. `tile_width` is as a load's, and `scratch` is what the steps
// need.
std::optional<TransformPiece> transform_piece(const TransformShape& shape, int tile_width, int scratch);
StepPiece step_piece(const BinStage& stage);
StepPiece step_piece(const PeakStage& stage);
StepPiece step_piece(const FilterStage& stage);
StepPiece step_piece(const BandStage& stage);
StepPiece step_piece(const SurfaceStage& stage);
StepPiece step_piece(const FoldStage& stage);

StepPiece step_piece(const UnfoldStage& stage);

// The same for whatever a program holds. A dense source has no piece.
std::optional<LoadPiece> load_piece_of(const ProgramSource& source);
StepPiece step_piece_of(const Stage& stage);

// A kernel's parameters are its source's arguments, a Launch, and the values of each stage that has any.
struct KernelSource {
  std::string text;
  int threads = 0;  // In a block.
  int shared_bytes = 0;
  int rows_per_block = 1;     // With teams.
  Int64 threads_per_row = 0;  // Without.

  unsigned blocks(int rows) const {
    return static_cast<unsigned>(threads_per_row > 0 ? divide_up<Int64>(threads_per_row * rows, threads)
                                                     : divide_up(rows, rows_per_block));
  }
};

constexpr std::size_t kMaxFusedStages = 16;
// The most that a team of several warps declares besides its scratch.
constexpr int kStaticSharedBytes = 512;

// The whole program as one kernel, if it can be one.
struct FusedSource {
  KernelSource kernel;
  LoadPiece load;
  std::vector<Complex<float>> twiddles;

  // On a GPU that gives a block so much shared memory.
  bool fits(int shared_bytes) const { return kernel.shared_bytes + kStaticSharedBytes <= shared_bytes; }
};

std::optional<FusedSource> fused_source(const Program& program);
KernelSource means_source(const LoadPiece& load, Int64 row_bytes);
KernelSource gather_source(const LoadPiece& load, Int64 row_bytes);
KernelSource lone_step_source(const StepPiece& step);
// `function` of odd_lines.cuh, which writes `values` values for each line of `width` samples.
KernelSource odd_lines_source(std::string_view function, int width, int values);

// Any other kernel: `call` is a statement in which `source` is of the type `arguments`.
KernelSource plain_source(KernelSource launch, const std::string& header, const std::string& arguments,
                          const std::string& call);

// A team that reads through a row of `length` values in global memory.
TeamShape reading_team(Int64 length);

}  // namespace spectral::cuda
