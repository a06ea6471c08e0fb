#pragma once

#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <cstddef>
#include <new>

namespace spectral::cpu {

// The widest vector, in floats. The back end's own rows can be read this far past their end.
constexpr int kMaxLanes = 16;

// Aligned floats that start as zeros, with room for two vectors past the end.
class Floats {
 public:
  Floats() = default;
  explicit Floats(std::size_t count) : data_(hwy::AllocateAligned<float>(count + kSlack)) {
    if (!data_) throw std::bad_alloc();
    std::fill_n(data_.get(), count + kSlack, 0.0F);
    bytes_made() += (count + kSlack) * sizeof(float);
  }

  float* get() const { return data_.get(); }

  // By the calling thread, ever. Its growth is the size of what the thread has built meanwhile.
  static std::size_t& bytes_made() {
    thread_local std::size_t bytes = 0;
    return bytes;
  }

 private:
  static constexpr int kSlack = 2 * kMaxLanes;
  hwy::AlignedFreeUniquePtr<float[]> data_;
};

}  // namespace spectral::cpu
