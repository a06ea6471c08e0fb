// What the back ends compile: a recipe with every default resolved and every table computed.
#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <variant>
#include <vector>

#include "steps/average/average.h"
#include "steps/bands/bands.h"
#include "steps/correlate/correlate.h"
#include "steps/fft/fft.h"
#include "steps/filter/filter.h"
#include "steps/frames/frames.h"
#include "steps/inverse/inverse.h"
#include "steps/peaks/peaks.h"
#include "steps/surface/surface.h"
#include "steps/tiles/tiles.h"

namespace spectral {

// Rows that the first stage reads where they lie.
struct DenseSource {
  Int64 row_bytes = 0;

  bool operator==(const DenseSource&) const = default;
};

inline Int64 row_bytes(const DenseSource& source) { return source.row_bytes; }

using ProgramSource = std::variant<FrameSource, TileSource, CrossSource, DenseSource>;
using SourceArgs = std::variant<FrameArgs, TileArgs, CrossArgs, const Byte*>;

// A stage turns each row into another. Its `shape` is compiled in; its `values` are arguments of each run.
// A `table` counts as part of the shape, and on a GPU `values.table` points to a copy of it.
using Stage =
    std::variant<TransformStage, BinStage, PeakStage, FilterStage, UnfoldStage, BandStage, SurfaceStage, FoldStage>;

inline bool is_transform(const Stage& stage) { return std::holds_alternative<TransformStage>(stage); }

struct Program {
  ProgramSource source;
  std::vector<Stage> stages;
  int fixed_rows = 0;  // The rows of every job, where they are as a rule the same.
};

struct Job {
  SourceArgs source;
  std::span<const Stage> stages;  // The program's, with their present values.
  int rows = 0;
  Byte* output = nullptr;
  void* stream = nullptr;
  int group = 1;     // Frames for each part of an average,
  int channels = 1;  // and rows in each of those frames.
};

// Jobs whose source gives no more than this round alike however their rows are split. On a GPU, larger ones may get a
// cuFFT plan of their own.
constexpr Int64 kRepeatableJobBytes = 64 << 20;

// A program compiled for one back end.
class Executable {
 public:
  virtual ~Executable() = default;
  virtual std::string_view route() const = 0;
  // Whether a job may have a `group` over 1.
  virtual bool folds_frames() const { return false; }
  virtual void run(const Job& job) = 0;
};

// The bytes in a row that a source or a stage gives.
template <class... Kinds>
Int64 row_bytes(const std::variant<Kinds...>& part) {
  return std::visit([](const auto& kind) { return row_bytes(kind); }, part);
}

}  // namespace spectral
