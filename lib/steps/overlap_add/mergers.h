// What each back end does where many rows make one result: in an overlap-add, and in an average.
// All pointers are its own.
#pragma once

#include <spectral/gpu.h>

#include <algorithm>
#include <memory>
#include <vector>

#include "core/program.h"
#include "steps/overlap_add/merge.h"

namespace spectral {

template <class Args>
class Merger {
 public:
  virtual ~Merger() = default;
  virtual void run(const Args& args, void* stream) = 0;
};

// The means that a source's load removes from `rows` rows. The GPU finds those of integer pixels kCodeScale too small.
struct MeanArgs {
  SourceArgs source;
  int rows = 0;
  Complex<float>* means = nullptr;
};

struct Mergers {
  std::unique_ptr<Merger<SignalMergeArgs>> (*signal)(const SignalMergeShape& shape, const std::shared_ptr<Gpu>& gpu);
  std::unique_ptr<Merger<PictureMergeArgs>> (*picture)(const PictureMergeShape& shape, const std::shared_ptr<Gpu>& gpu);
  std::unique_ptr<Merger<MeanArgs>> (*means)(const ProgramSource& source, const std::shared_ptr<Gpu>& gpu);
  std::unique_ptr<Merger<JoinArgs>> (*joiner)(const FoldShape& shape, const std::shared_ptr<Gpu>& gpu);
};

// The CPU's if `gpu` is null.
const Mergers& mergers(const std::shared_ptr<Gpu>& gpu);

namespace cpu {
const Mergers& mergers();
std::unique_ptr<Merger<JoinArgs>> make_joiner(const FoldShape& shape, const std::shared_ptr<Gpu>& gpu);
}  // namespace cpu

// Values on `gpu`, or on the host if that is null.
template <class T>
std::shared_ptr<T> allocate_on(const std::shared_ptr<Gpu>& gpu, std::size_t count) {
  if (gpu) return std::reinterpret_pointer_cast<T>(gpu->allocate(count * sizeof(T)));
  return std::shared_ptr<T>(new T[count], std::default_delete<T[]>());
}

// Copies, and waits for that. Either side may be on `gpu`.
template <class T>
void copy_through(const std::shared_ptr<Gpu>& gpu, const T* from, std::size_t count, T* to) {
  if (!gpu) return static_cast<void>(std::copy_n(from, count, to));
  const std::shared_ptr<void> stream = gpu->create_stream();
  gpu->copy({to, from, count * sizeof(T)}, stream.get());
  gpu->synchronize(stream.get());
}

template <class T>
std::shared_ptr<T> copy_to(const std::shared_ptr<Gpu>& gpu, const std::vector<T>& values) {
  std::shared_ptr<T> copy = allocate_on<T>(gpu, values.size());
  copy_through(gpu, values.data(), values.size(), copy.get());
  return copy;
}

// The highest sum of the squares of `window`, repeated each `step`.
inline double highest_weight(const std::vector<float>& window, int step) {
  std::vector<double> sums(std::min<std::size_t>(step, window.size()));
  for (std::size_t at = 0; at < window.size(); ++at) sums[at % step] += double{window[at]} * window[at];
  return std::ranges::max(sums);
}

}  // namespace spectral
