// The CPU back end takes a few rows at a time through all stages, so that they stay in the cache in between.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "core/program.h"
#include "cpu/floats.h"

namespace spectral::cpu {

// A pitch for rows of `floats` floats: an odd number of cache lines, so that they do not compete for the same sets.
constexpr std::ptrdiff_t odd_lines(Int64 floats) { return (divide_up<Int64>(floats, kMaxLanes) | 1) * kMaxLanes; }

template <class T>
struct Batch {
  T* data;
  std::ptrdiff_t pitch;  // Floats from row to row.
  Int64 first_row = 0;   // In the job.

  // Where these rows end up after all kernels. That memory is not in the cache, so a long kernel asks for it meanwhile.
  const float* results = data;
  std::ptrdiff_t result_pitch = pitch;

  T* operator[](std::ptrdiff_t row) const { return data + row * pitch; }
  const float* result(std::ptrdiff_t row) const { return results + row * result_pitch; }
};

class Loader {
 public:
  virtual ~Loader() = default;
  // Begins a job of `rows` rows.
  virtual void start(const SourceArgs& args, int rows) = 0;
  // Writes what lies under the window. The padding is zero already.
  virtual void load(int first_row, int count, Batch<float> out) = 0;
  // Of what lies under the window, before any scaling.
  virtual Complex<float> mean(int /*row*/) { return {0, 0}; }
};

class Kernel {
 public:
  virtual ~Kernel() = default;
  // How many rows it takes at a time to fill its vectors.
  virtual int batch_rows() const { return 1; }
  // Promises that each row of a signal is zero after so many samples.
  virtual void expect_zeros_after(int /*samples*/) {}
  virtual void run(const Stage& stage, Batch<const float> in, Batch<float> out, int count) = 0;
};

inline std::unique_ptr<Loader> make_loader(const DenseSource& /*source*/) { return nullptr; }

// Each step defines its own, for the best instruction set that this processor has.
std::unique_ptr<Loader> make_loader(const FrameSource& source);
std::unique_ptr<Loader> make_loader(const TileSource& source);
std::unique_ptr<Loader> make_loader(const CrossSource& source);
std::unique_ptr<Kernel> make_kernel(const TransformStage& stage);
std::unique_ptr<Kernel> make_kernel(const BinStage& stage);
std::unique_ptr<Kernel> make_kernel(const PeakStage& stage);
std::unique_ptr<Kernel> make_kernel(const FilterStage& stage);
std::unique_ptr<Kernel> make_kernel(const BandStage& stage);
std::unique_ptr<Kernel> make_kernel(const SurfaceStage& stage);
std::unique_ptr<Kernel> make_kernel(const FoldStage& stage);

std::unique_ptr<Kernel> make_kernel(const UnfoldStage& stage);

// A program on one thread.
class Batched final : public Executable {
 public:
  explicit Batched(const Program& program);

  std::string_view route() const override { return "simd"; }
  void run(const Job& job) override {
    start(job);
    run(job, 0, job.rows);
  }

  // Parts of a job, after one start().
  void start(const Job& job);
  void run(const Job& job, int first, int end);
  int batch_rows() const { return batch_rows_; }

 private:
  std::unique_ptr<Loader> loader_;
  std::vector<std::unique_ptr<Kernel>> kernels_;
  std::vector<Int64> row_floats_;  // What the source gives, and then each kernel.
  std::vector<Floats> buffers_;    // What each kernel reads.
  int batch_rows_ = 1;
};

}  // namespace spectral::cpu
