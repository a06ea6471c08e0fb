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

// GCC returns from some kernels with the upper halves of the vectors in use. On Intel's processors that slows all SSE
// code of the thread, the application's too.
void clear_upper_halves();

template <class T>
struct RowSpan {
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
  virtual void load(int first_row, int count, RowSpan<float> out) = 0;
  // If each row is only its samples() times these weights, a kernel may take those over. Else null.
  virtual const float* plain_window() const { return nullptr; }
  // They last until the next call.
  virtual const float* samples(int /*row*/) { return nullptr; }
  // Of what lies under the window, before any scaling.
  virtual Complex<float> mean(int /*row*/) { return {0, 0}; }
};

// The values of a stage that differ from frame to frame, by the row of the job.
struct RowValues {
  const Byte* first;
  std::size_t bytes;
  Int64 rows_per_frame;

  const void* operator[](Int64 row) const { return first + row / rows_per_frame * bytes; }
};

class Kernel {
 public:
  virtual ~Kernel() = default;
  // How many rows it takes at a time to fill its vectors.
  virtual int batch_rows() const { return 1; }
  // Promises that each row of a signal is zero after so many samples.
  virtual void expect_zeros_after(int /*samples*/) {}
  // A transform that answers true does the work of its neighbour from now on: it multiplies its input by the window, or
  // puts the lowest frequency first for a kernel that is_only_shift().
  virtual bool take_over_window(const float* /*window*/) { return false; }
  virtual bool take_over_shift() { return false; }
  virtual bool is_only_shift() const { return false; }
  // For a stage that reads_source: the rows that those of the next run() were made from.
  virtual void take_source(RowSpan<const float> /*rows*/) {}

  // `values` are the stage's.
  virtual void run(const void* values, RowSpan<const float> in, RowSpan<float> out, int count) = 0;
  virtual void run_each(const RowValues& values, RowSpan<const float> in, RowSpan<float> out, int count) {
    for (int row = 0; row < count; ++row) {
      const Int64 number = in.first_row + row;
      run(values[number], {in[row], in.pitch, number}, {out[row], out.pitch, number}, 1);
    }
  }
};

// A program on one thread.
class RowLoop final : public Executable {
 public:
  explicit RowLoop(const Program& program);

  Route route() const override { return {"simd", 1, "a few rows at a time go through all stages"}; }
  void run(const Job& job) override {
    start(job, job.source());
    run(job, 0, job.rows());
  }

  // Parts of a job, after one start().
  void start(const Job& job, const SourceArgs& source);
  void run(const Job& job, int first, int end);
  int batch_rows() const { return batch_rows_; }

 private:
  void run_stage(const Job& job, std::size_t index, RowSpan<const float> in, RowSpan<float> out, int count);

  std::unique_ptr<Loader> loader_;
  const float* dense_rows_ = nullptr;  // The job's input, if there is no loader.
  bool has_raw_rows_ = false;          // Whether the first kernel applies the window.
  std::vector<std::unique_ptr<Kernel>> kernels_;
  std::vector<std::size_t> stages_;  // Of each kernel.
  std::vector<Int64> row_floats_;    // What the source gives, and then each kernel.
  std::vector<Floats> buffers_;      // What each kernel reads.
  int batch_rows_ = 1;
};

}  // namespace spectral::cpu

// In namespace spectral, under HWY_ONCE: makes cpu::`function` the run_lines() of a grid pass.
#define SPECTRAL_EXPORT_LINES(Pass, function)                                                                      \
  namespace cpu {                                                                                                  \
  HWY_EXPORT(function);                                                                                            \
  static void dispatch(const Pass& pass, int first, int end) { HWY_DYNAMIC_DISPATCH(function)(pass, first, end); } \
  }                                                                                                                \
  void run_lines(const Pass& pass, int first, int end) { cpu::dispatch(pass, first, end); }
