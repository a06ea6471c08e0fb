#include "stream/consumers.h"

#include <dlfcn.h>

namespace spectral {
inline namespace internal {
namespace {

// The driver is loaded, as there is memory on a GPU. A failure is left for the consumer's next call to report.
template <class... Arguments>
bool call_driver(const char* name, Arguments... arguments) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_LAZY);
  const auto function = reinterpret_cast<int (*)(Arguments...)>(dlsym(driver, name));
  return function != nullptr && function(arguments...) == 0;
}

void await_context(void* context, ConsumerStreams streams) {
  if (context == nullptr || !call_driver("cuCtxPushCurrent_v2", context)) return;
  if (streams == ConsumerStreams::all) {
    call_driver("cuCtxSynchronize");
  } else {
    call_driver<void*>("cuStreamSynchronize", nullptr);
  }
  call_driver("cuCtxPopCurrent_v2", &context);
}

}  // namespace

void await_consumers(const Block& block, ConsumerStreams streams) noexcept {
  if (!block.gpu) return;
  constexpr int kPointerAttributeContext = 1;
  void* owner = nullptr;
  call_driver("cuPointerGetAttribute", &owner, kPointerAttributeContext, block.data.get());
  await_context(owner, streams);

  // Making a primary context that nobody uses would take most of a second.
  const int device = block.gpu->device();
  unsigned flags = 0;
  int is_active = 0;
  void* primary = nullptr;
  call_driver("cuDevicePrimaryCtxGetState", device, &flags, &is_active);
  if (is_active == 0 || !call_driver("cuDevicePrimaryCtxRetain", &primary, device)) return;
  if (primary != owner) await_context(primary, streams);
  call_driver("cuDevicePrimaryCtxRelease_v2", device);
}

}  // namespace internal
}  // namespace spectral
