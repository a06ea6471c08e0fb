#include "stream/caller_stream.h"

#include <utility>

namespace spectral {
inline namespace internal {
namespace {

thread_local const CallerStream* innermost = nullptr;

}  // namespace

CallerStream::CallerStream(const std::shared_ptr<Gpu>& gpu, void* stream)
    : gpu_(gpu.get()), stream_(stream), outer_(std::exchange(innermost, this)) {}

CallerStream::~CallerStream() { innermost = outer_; }

std::optional<void*> CallerStream::on(const std::shared_ptr<Gpu>& gpu) {
  if (!gpu || innermost == nullptr || innermost->gpu_ != gpu.get()) return std::nullopt;
  return innermost->stream_;
}

}  // namespace internal
}  // namespace spectral
