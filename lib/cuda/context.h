#pragma once

#include <spectral/gpu.h>

#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "cuda/driver.h"

namespace spectral::cuda {

// One CUDA context, with the kernels that are loaded in it. There is one object for each context in use.
class Context final : public Gpu, public std::enable_shared_from_this<Context> {
 public:
  static std::shared_ptr<Gpu> primary(int device);
  static std::shared_ptr<Gpu> of(const std::shared_ptr<void>& handle);

  // Throws GpuError if no kernel could run there.
  explicit Context(std::shared_ptr<void> handle);

  int device() const override { return device_; }
  std::string name() const override;
  std::shared_ptr<std::byte> allocate(std::size_t bytes) override;
  std::shared_ptr<std::byte> allocate_pinned(std::size_t bytes) override;
  bool is_pinned(const void* data) const override;
  std::shared_ptr<void> create_stream() override;
  void copy(const Transfer& transfer, void* stream) override;
  void synchronize(void* stream) override;
  std::string take_warning() override {
    const std::scoped_lock lock(mutex_);
    return std::exchange(warning_, "");
  }

  Current make_current() const { return Current(static_cast<CUcontext>(handle_.get())); }
  std::shared_ptr<CUevent_st> create_event();
  int attribute(CUdevice_attribute which) const;

  // Both are ready for any stream on return. Plans share tables that are equal.
  std::shared_ptr<std::byte> allocate_zeros(std::size_t bytes);
  template <class T>
  std::shared_ptr<const T> upload(const std::vector<T>& values) {
    return std::reinterpret_pointer_cast<const T>(upload_bytes(std::as_bytes(std::span(values))));
  }

  // The kernel of `source`, which plans share for as long as any holds it.
  std::shared_ptr<CUfunc_st> load(const std::string& source, int shared_bytes);

 private:
  struct Loaded {
    std::mutex mutex;
    std::shared_ptr<CUmod_st> module;
    CUfunction function = nullptr;
  };

  std::shared_ptr<std::byte> upload_bytes(std::span<const std::byte> bytes);
  // Owns `resource`, and calls `release` on it in this context.
  template <class T, class Release>
  std::shared_ptr<T> own(T* resource, Release release);

  std::shared_ptr<void> handle_;
  CUdevice device_ = 0;
  int capability_ = 0;
  std::mutex mutex_;
  std::string warning_;
  std::map<std::string, std::weak_ptr<Loaded>> kernels_;
  std::map<std::string, std::weak_ptr<std::byte>> tables_;
};

}  // namespace spectral::cuda
