// Tables and workspace on either back end.
#pragma once

#include <spectral/gpu.h>

#include <algorithm>
#include <memory>
#include <vector>

namespace spectral {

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

}  // namespace spectral
