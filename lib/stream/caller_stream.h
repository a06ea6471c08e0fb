#pragma once

#include <spectral/gpu.h>

#include <memory>
#include <optional>

namespace spectral {
inline namespace internal {

// While one lives, the Streams that this thread uses queue their work for `gpu` on the caller's CUDA stream, and wait
// for it only where the host takes part. Their samples and results then stay on the GPU, and are complete in that
// stream's order. Memory is reused in that order too, so a caller that changes streams makes the new one wait for the
// old.
class CallerStream {
 public:
  // With a null `gpu` it changes nothing.
  CallerStream(const std::shared_ptr<Gpu>& gpu, void* stream);
  CallerStream(const CallerStream&) = delete;
  CallerStream& operator=(const CallerStream&) = delete;
  ~CallerStream();

  // The stream of this thread's caller on `gpu`, if it has one.
  static std::optional<void*> on(const std::shared_ptr<Gpu>& gpu);

 private:
  const Gpu* gpu_;
  void* stream_;
  const CallerStream* outer_;
};

}  // namespace internal
}  // namespace spectral
