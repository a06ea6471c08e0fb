#pragma once

#include <fftw3.h>

#include <memory>

#include "bench/workload.h"

namespace spectral::bench {

// The whole job with FFTW in single precision: a few rows at a time are windowed into the cache, and transformed from
// there into aligned rows of the result.
class FftwPeer {
 public:
  explicit FftwPeer(const Workload& workload, unsigned rigour = FFTW_MEASURE);

  void run() const;
  void check() const;

 private:
  using Floats = std::unique_ptr<float, decltype(&fftwf_free)>;
  static Floats allocate(std::size_t count) { return {fftwf_alloc_real(count), fftwf_free}; }

  const Workload& workload_;
  int batch_;
  std::int64_t pitch_;  // Floats from one row of the result to the next.
  Floats staged_;
  Floats result_;
  std::unique_ptr<fftwf_plan_s, decltype(&fftwf_destroy_plan)> plan_{nullptr, fftwf_destroy_plan};
};

}  // namespace spectral::bench
