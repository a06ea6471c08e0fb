// A program is a recipe in the form that the back ends compile: a source of rows, and stages that each turn a row into
// another. It knows nothing of the steps that it came from.
#pragma once

#include <spectral/plan.h>

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/arguments.h"
#include "core/kernel_code.h"
#include "core/transform_shape.h"

namespace spectral {

namespace cpu {
class Kernel;
class Loader;
}  // namespace cpu

struct RowSource {
  Int64 row_bytes = 0;
  // The arguments with which to read `input`, from its frame `first_frame` on.
  std::function<SourceArgs(const Input& input, Int64 first_frame)> bind;
  // Both are null for rows that the first stage reads where they lie. The arguments are then their address.
  std::function<std::unique_ptr<cpu::Loader>()> make_loader{};
  std::function<LoadCode()> code{};

  int nonzero_samples = 0;  // If set, the rest of each row is zero.
  int grid_rows = 0;        // If set, the input is one picture, and the source gives so many of its rows.
};

// What a transform's kernel has to fit.
struct TransformRoom {
  int tile_width = 0;    // The load's.
  int scratch = 0;       // The most that another stage needs.
  int shared_bytes = 0;  // For a block.
};

// A forward FFT.
struct Transform {
  TransformShape shape;
  // Nothing if no team can hold a row.
  std::function<std::optional<TransformCode>(const TransformRoom& room)> code;
  // Kernels that do it in turn, through global memory. None if it is left to cuFFT.
  std::function<std::vector<TransformCode>(int shared_bytes)> split;
};

struct Stage {
  Int64 row_bytes = 0;                                        // Of its result.
  std::function<std::unique_ptr<cpu::Kernel>()> make_kernel;  // Null if the next stage's kernel does its work too.
  std::optional<Transform> transform{};                       // A stage has either this,
  StageCode code{};                                           // or this.

  // Kernel arguments, which can change without compiling anything.
  StageValues values{};
  // If set, gives `values` for other settings of the stage's step.
  std::function<StageValues(const Step& step)> values_for{};
  // If set, the first member of `values` is filled in with the address of this, on the device that runs the stage.
  std::shared_ptr<const std::vector<float>> table{};

  // If set, this loads the stage's input from memory for a fused kernel, in which a transform follows the stage.
  std::optional<LoadCode> dense_load{};
  // If set, a fused kernel has a copy of the stage, in which this may rewrite the code's type and the table.
  std::function<void(Stage& copy, const TeamShape& team)> fit_to_team{};
  Int64 cpu_heap_bytes = 0;  // What its CPU kernel allocates, other than in cpu::Floats.

  // Whether it also reads the row that the source's load gave. It is then the last stage, and has `loop_registers`.
  bool reads_source = false;
  // The core fills these in.
  std::size_t step = 0;       // Its step's place in the recipe, if it has `values_for`.
  bool is_per_frame = false;  // Whether each frame of a job has values of its own.
};

inline bool is_transform(const Stage& stage) { return stage.transform.has_value(); }

struct Program {
  std::string name;
  RowSource source;
  std::vector<Stage> stages;
  int rows_per_frame = 1;
  int first_row = 0;         // In a frame of the output. A picture has a program for each size of component.
  bool is_of_tiles = false;  // Then most jobs are of one frame.

  Int64 output_row_bytes() const { return stages.empty() ? source.row_bytes : stages.back().row_bytes; }
};

// The state of a step before a job and after it, on the device that runs the job.
struct CarryView {
  Int64 frames = 0;               // In the earlier jobs.
  const Byte* earlier = nullptr;  // What those left, if there were any.
  Byte* later = nullptr;          // Null if nothing is carried.
};

// One run of a program, on `frames` frames of `input` from `first_frame` on.
struct Job {
  const Program& program;
  const Input& input;
  Int64 first_frame = 0;
  int frames = 0;
  Byte* output = nullptr;
  void* stream = nullptr;
  // For each stage that is_per_frame, an array of its values for all frames of `input`, on the device.
  std::span<const Byte* const> frame_values{};
  CarryView carry{};
  int frames_per_partial_sum = 1;  // So many frames give one row of output for each of their rows.

  int rows() const { return frames * program.rows_per_frame; }
  SourceArgs source() const { return program.source.bind(input, first_frame); }
  const Byte* values_of(std::size_t stage) const {
    return frame_values[stage] + first_frame * program.stages[stage].values.size();
  }
};

struct Route {
  std::string_view name;  // "simd", "fused" or "cufft".
  int kernels = 1;        // For each job. cuFFT's transform counts as one, and so does the CPU's loop over all stages.
  std::string reason{};
};

// A program that is compiled for one back end.
class Executable {
 public:
  virtual ~Executable() = default;
  virtual Route route() const = 0;
  // Whether a job's `frames_per_partial_sum` may be over 1.
  virtual bool sums_frames() const { return false; }
  virtual void run(const Job& job) = 0;
};

}  // namespace spectral
