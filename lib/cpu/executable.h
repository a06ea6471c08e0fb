// The CPU back end takes a few rows at a time through all stages, so that they stay in the cache in between.
#pragma once

#include <cstddef>
#include <memory>

#include "core/program.h"

namespace spectral::cpu {

// The widest vector, in floats. The back end's own rows can be read this far past their end.
constexpr int kMaxLanes = 16;

// A pitch for rows of `floats` floats: an odd number of cache lines, so that they do not compete for the same sets.
constexpr std::ptrdiff_t odd_lines(Int64 floats) { return (divide_up<Int64>(floats, kMaxLanes) | 1) * kMaxLanes; }

template <class T>
struct Batch {
  T* data;
  std::ptrdiff_t pitch;  // Floats from row to row.

  T* operator[](std::ptrdiff_t row) const { return data + row * pitch; }
};

class Loader {
 public:
  virtual ~Loader() = default;
  // Begins a job of `rows` rows.
  virtual void start(const SourceArgs& args, int rows) = 0;
  // Writes what lies under the window. The padding is zero already.
  virtual void load(int first_row, int count, Batch<float> out) = 0;
};

class Kernel {
 public:
  virtual ~Kernel() = default;
  // How many rows it takes at a time to fill its vectors.
  virtual int batch_rows() const { return 1; }
  virtual void run(const Stage& stage, Batch<const float> in, Batch<float> out, int count) = 0;
};

inline std::unique_ptr<Loader> make_loader(const DenseSource& /*source*/) { return nullptr; }

// Each step defines its own, for the best instruction set that this processor has.
std::unique_ptr<Loader> make_loader(const FrameSource& source);
std::unique_ptr<Loader> make_loader(const TileSource& source);
std::unique_ptr<Kernel> make_kernel(const TransformStage& stage);
std::unique_ptr<Kernel> make_kernel(const BinStage& stage);
std::unique_ptr<Kernel> make_kernel(const PeakStage& stage);

std::unique_ptr<Executable> compile(const Program& program);

}  // namespace spectral::cpu
