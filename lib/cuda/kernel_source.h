// Writes the source text of each kind of kernel. This needs no GPU.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "core/program.h"

namespace spectral::cuda {

// A kernel's parameters are its source's arguments, a Launch, and the values of each stage that is no transform.
struct KernelSource {
  std::string text;
  int threads = 0;  // In a block.
  int shared_bytes = 0;
  int rows_per_block = 1;     // With teams.
  Int64 threads_per_row = 0;  // Without.
  int blocks_per_row = 1;
  Int64 note_bytes = 0;  // For each row, if it is a survey.
  // For each of those stages, or null.
  std::vector<std::shared_ptr<const std::vector<float>>> tables{};

  unsigned blocks(int rows) const {
    return static_cast<unsigned>(threads_per_row > 0 ? divide_up<Int64>(threads_per_row * rows, threads)
                                                     : Int64{divide_up(rows, rows_per_block)} * blocks_per_row);
  }
};

constexpr std::size_t kMaxFusedStages = 16;
// The most that a team of several warps declares besides its scratch.
constexpr int kStaticSharedBytes = 512;

// A whole program as one kernel.
struct FusedSource {
  KernelSource kernel;
  LoadCode load;
  std::vector<Complex<float>> twiddles;
};

// For a GPU that gives a block so much shared memory. The string says why the program cannot be one kernel there.
std::variant<FusedSource, std::string> fused_source(const Program& program, int shared_bytes);

// The kernels of a chain.
KernelSource transform_source(const LoadCode& load, const TransformCode& transform, std::span<const Stage> stages);
KernelSource survey_source(const LoadCode& load, const Survey& survey, int round = 0);
KernelSource survey_source(const Stage& stage, const Survey& survey);
KernelSource gather_source(const LoadCode& load, Int64 row_bytes);
// `load` is the source's, if it has one.
KernelSource lone_stage_source(const Stage& stage, const std::optional<LoadCode>& load);
// The rows of its launches are blocks.
KernelSource pass_source(const PassCode& code);

}  // namespace spectral::cuda
