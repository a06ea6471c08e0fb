#include "cuda/context.h"

#include <algorithm>
#include <array>

#include "cuda/compiler.h"
#include "cuda/trace.h"
#include "spectral/require.h"

namespace spectral::cuda {
namespace {

CUdeviceptr address_of(const void* pointer) { return reinterpret_cast<CUdeviceptr>(pointer); }

}  // namespace

// A primary context is never released: making it again would take most of a second each time a pipeline restarts.
std::shared_ptr<Gpu> Context::primary(int device) {
  int count = 0;
  check(driver().cuDeviceGetCount(&count), "counting GPUs");
  if (device < 0 || device >= count) {
    throw GpuError(text("cuda-device-id=", device, " names no GPU: this machine has ", count, ", numbered from 0"));
  }
  CUdevice handle = 0;
  CUcontext context = nullptr;
  check(driver().cuDeviceGet(&handle, device), "finding the GPU");
  check(driver().cuDevicePrimaryCtxRetain(&context, handle), "opening the GPU");
  return of(std::shared_ptr<void>(context, [](void*) {}));
}

std::shared_ptr<Gpu> Context::of(const std::shared_ptr<void>& handle) {
  static std::mutex mutex;
  static std::map<void*, std::weak_ptr<Context>> known;
  const std::scoped_lock lock(mutex);
  std::erase_if(known, [](const auto& entry) { return entry.second.expired(); });
  std::shared_ptr<Context> context = known[handle.get()].lock();
  if (!context) known[handle.get()] = context = std::make_shared<Context>(handle);
  return context;
}

Context::Context(std::shared_ptr<void> handle) : handle_(std::move(handle)) {
  const Current current = make_current();
  check(driver().cuCtxGetDevice(&device_), "using the CUDA context");
  capability_ = 10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  check_gpu(compiler(), capability_, driver().version);
}

template <class T, class Release>
std::shared_ptr<T> Context::own(T* resource, Release release) {
  return std::shared_ptr<T>(resource, [self = shared_from_this(), release](T* owned) mutable {
    {
      const Current current = self->make_current();
      release(owned);
    }
    // A weak pointer would otherwise keep this deleter, and with it the context, alive.
    self.reset();
  });
}

std::string Context::name() const {
  std::array<char, 256> name{};
  check(driver().cuDeviceGetName(name.data(), name.size() - 1, device_), "reading the GPU's name");
  return name.data();
}

int Context::attribute(CUdevice_attribute which) const {
  int value = 0;
  check(driver().cuDeviceGetAttribute(&value, which, device_), "reading the GPU's limits");
  return value;
}

std::shared_ptr<std::byte> Context::allocate(std::size_t bytes) {
  const Current current = make_current();
  CUdeviceptr address = 0;
  check(driver().cuMemAlloc(&address, std::max<std::size_t>(bytes, 1)),
        text("allocating ", bytes, " bytes on the GPU"));
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return own(reinterpret_cast<std::byte*>(address), [](std::byte* data) { driver().cuMemFree(address_of(data)); });
}

std::shared_ptr<std::byte> Context::allocate_pinned(std::size_t bytes) {
  const Current current = make_current();
  void* data = nullptr;
  check(driver().cuMemHostAlloc(&data, std::max<std::size_t>(bytes, 1), CU_MEMHOSTALLOC_PORTABLE),
        text("pinning ", bytes, " bytes"));
  return own(static_cast<std::byte*>(data), driver().cuMemFreeHost);
}

bool Context::is_pinned(const void* data) const {
  const Current current = make_current();
  CUpointer_attribute which = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
  unsigned type = 0;
  void* answer = &type;
  check(driver().cuPointerGetAttributes(1, &which, &answer, address_of(data)), "looking up an address");
  return type == CU_MEMORYTYPE_HOST;
}

std::shared_ptr<std::byte> Context::allocate_zeros(std::size_t bytes) {
  std::shared_ptr<std::byte> memory = allocate(bytes);
  const Current current = make_current();
  check(driver().cuMemsetD8Async(address_of(memory.get()), 0, bytes, CU_STREAM_PER_THREAD), "clearing GPU memory");
  synchronize(CU_STREAM_PER_THREAD);
  return memory;
}

std::shared_ptr<std::byte> Context::upload_bytes(std::span<const std::byte> bytes) {
  if (bytes.empty()) return nullptr;
  // Tables of huge transforms are not worth a copy on the host.
  const std::string key(reinterpret_cast<const char*>(bytes.data()), bytes.size() <= (1 << 20) ? bytes.size() : 0);
  const std::scoped_lock lock(mutex_);
  std::erase_if(tables_, [](const auto& entry) { return entry.second.expired(); });
  if (auto known = key.empty() ? nullptr : tables_[key].lock()) return known;
  std::shared_ptr<std::byte> memory = allocate(bytes.size());
  tables_[key] = memory;
  copy({memory.get(), bytes.data(), bytes.size()}, CU_STREAM_PER_THREAD);
  synchronize(CU_STREAM_PER_THREAD);
  return memory;
}

std::shared_ptr<void> Context::create_stream() {
  const Current current = make_current();
  CUstream stream = nullptr;
  check(driver().cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING), "creating a CUDA stream");
  return own(stream, driver().cuStreamDestroy);
}

std::shared_ptr<CUevent_st> Context::create_event() {
  const Current current = make_current();
  CUevent event = nullptr;
  check(driver().cuEventCreate(&event, CU_EVENT_DISABLE_TIMING), "creating a CUDA event");
  return own(event, driver().cuEventDestroy);
}

void Context::copy(const Transfer& transfer, void* stream) {
  if (transfer.bytes == 0 || transfer.rows == 0) return;
  require(transfer.to != nullptr && transfer.from != nullptr, "a copy to or from the GPU has a null address");
  const TraceRange range("spectral: copy");
  const Current current = make_current();
  auto* const queue = static_cast<CUstream>(stream);
  if (transfer.rows == 1 || (transfer.to_stride == transfer.bytes && transfer.from_stride == transfer.bytes)) {
    return check(driver().cuMemcpyAsync(address_of(transfer.to), address_of(transfer.from),
                                        transfer.bytes * transfer.rows, queue),
                 "copying to or from the GPU");
  }
  const CUDA_MEMCPY2D rows{.srcMemoryType = CU_MEMORYTYPE_UNIFIED,
                           .srcDevice = address_of(transfer.from),
                           .srcPitch = transfer.from_stride,
                           .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
                           .dstDevice = address_of(transfer.to),
                           .dstPitch = transfer.to_stride,
                           .WidthInBytes = transfer.bytes,
                           .Height = transfer.rows};
  check(driver().cuMemcpy2DAsync(&rows, queue), "copying rows to or from the GPU");
}

void Context::synchronize(void* stream) {
  const TraceRange range("spectral: wait");
  const Current current = make_current();
  check(driver().cuStreamSynchronize(static_cast<CUstream>(stream)), "work on the GPU");
}

std::shared_ptr<CUfunc_st> Context::load(const std::string& source, int shared_bytes) {
  std::shared_ptr<Loaded> entry;
  {
    const std::scoped_lock lock(mutex_);
    std::erase_if(kernels_, [](const auto& each) { return each.second.expired(); });
    entry = kernels_[source].lock();
    if (!entry) kernels_[source] = entry = std::make_shared<Loaded>();
  }
  // Streams that start together wait for one compilation.
  const std::scoped_lock lock(entry->mutex);
  if (entry->function != nullptr) return {entry, entry->function};
  std::string warning;
  const std::string image = compile_cached(source, capability_, warning);
  if (const std::scoped_lock own_lock(mutex_); !warning.empty()) warning_ = warning;
  const Current current = make_current();
  CUmodule loaded = nullptr;
  check(driver().cuModuleLoadData(&loaded, image.data()), "loading a kernel");
  entry->module = own(loaded, driver().cuModuleUnload);
  CUfunction function = nullptr;
  check(driver().cuModuleGetFunction(&function, loaded, "spectral_kernel"), "finding a kernel");
  check(driver().cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, shared_bytes),
        "reserving shared memory");
  return {entry, entry->function = function};
}

}  // namespace spectral::cuda
