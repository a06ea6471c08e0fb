// A workload on the GPU: its input, the cuFFT routes for it, and a stopwatch. All work is on the default stream.
#pragma once

#include <cuda_runtime_api.h>
#include <cufft.h>

#include <functional>
#include <memory>

#include "bench/workload.h"

namespace spectral::bench {

void check(cudaError_t result);

class CufftPeer {
 public:
  CufftPeer(const Workload& workload, Gpu& gpu);

  void* input() const { return input_.get(); }
  void* spectra() const { return spectra_.get(); }
  std::size_t spectra_bytes() const { return std::size_t{8} * workload_.cut.bins() * workload_.cut.rows; }

  // The median of 31 runs, each after the L2 cache is flushed. The spectra are made NaN first.
  double microseconds(const std::function<void()>& work) const;

  // Queues a copy of the rows, and cuFFT on that.
  void run_staged() const;

  // Each checks its result.
  double time_staged() const;
  double time_staged_strongest_bin() const;
  double time_callback() const;
  double time_callback_strongest_bin() const;
  // To write the spectra, and to read the input at the speed of a copy.
  double time_floor() const;
  // Copy, R2C, multiply, C2R and overlap-add, into `output`, which is left to the caller to check.
  double time_loop(void* output) const;
  // Likewise: copy, R2C and the sums of each bin's power.
  double time_welch(void* sums) const;
  // Likewise: copy, R2C, the product with `reference` into `products`, C2R, and the position of each row's maximum.
  double time_correlation(void* reference, void* products, void* positions) const;

  static RowReader reader(const void* result);

 private:
  using FftPlan = std::shared_ptr<cufftHandle>;

  FftPlan make_plan(bool with_callback, bool is_inverse = false) const;
  void transform(const FftPlan& plan, void* from) const;
  void launch(const char* kernel, std::int64_t threads, std::vector<void*> pointers) const;
  double time_spectra(const std::function<void()>& work) const;
  double time_strongest_bin(const std::function<void()>& work) const;

  const Workload& workload_;
  std::shared_ptr<std::byte> input_;
  std::shared_ptr<std::byte> window_;
  std::shared_ptr<std::byte> staged_;
  std::shared_ptr<std::byte> spectra_;
  std::shared_ptr<std::byte> bins_;
  std::shared_ptr<std::byte> zeros_;
  std::shared_ptr<CUlib_st> kernels_;
  FftPlan staged_plan_;
  mutable FftPlan callback_plan_;
};

}  // namespace spectral::bench
