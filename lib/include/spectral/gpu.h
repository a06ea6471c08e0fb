// A CUDA context, with just enough of memory and streams to feed a plan without linking to CUDA.
#pragma once

#include <spectral/error.h>

#include <cstddef>
#include <memory>
#include <string>

namespace spectral {

// `rows` runs of `bytes` bytes. Each side may be in host or device memory.
struct Transfer {
  void* to = nullptr;
  const void* from = nullptr;
  std::size_t bytes = 0;
  std::size_t rows = 1;
  std::size_t to_stride = 0;
  std::size_t from_stride = 0;
};

// Thread-safe. No call changes the caller's current context. Failures throw GpuError, and a null context or a copy
// from or to null throws SettingsError. Memory and streams keep their context alive.
class SPECTRAL_API Gpu {
 public:
  // The primary context of a device. The first call loads the CUDA back end.
  static std::shared_ptr<Gpu> open(int device = 0);
  // Someone else's CUcontext, which `context` keeps alive.
  static std::shared_ptr<Gpu> adopt(const std::shared_ptr<void>& context);

  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;
  virtual ~Gpu() = default;

  virtual int device() const = 0;
  virtual std::string name() const = 0;
  virtual std::shared_ptr<std::byte> allocate(std::size_t bytes) = 0;
  virtual std::shared_ptr<std::byte> allocate_pinned(std::size_t bytes) = 0;
  // Whether host memory is pinned, by anyone.
  virtual bool is_pinned(const void* data) const = 0;
  // A CUstream that does not wait for the default stream.
  virtual std::shared_ptr<void> create_stream() = 0;
  virtual void copy(const Transfer& transfer, void* stream) = 0;
  virtual void synchronize(void* stream) = 0;
  // What has gone wrong with the cache of kernels since the last call, if anything. That only costs time.
  virtual std::string take_warning() = 0;

 protected:
  Gpu() = default;
};

}  // namespace spectral
