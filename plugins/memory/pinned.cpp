#include "memory/pinned.h"

#include "stream/blocks.h"

namespace spectral::gst {
namespace {

// Smaller buffers are copied on their way to the GPU in any case.
constexpr gsize kLeastPinnedBytes = 64 << 10;

struct PinnedAllocator {
  GstAllocator parent;
  BlockPool* pool;
};

GstMemory* allocate(GstAllocator* allocator, gsize size, GstAllocationParams* params) {
  using Owner = std::shared_ptr<std::byte>;
  const gsize whole = params->prefix + size + params->padding;
  if (size < kLeastPinnedBytes ||
      (params->flags & (GST_MEMORY_FLAG_ZERO_PREFIXED | GST_MEMORY_FLAG_ZERO_PADDED)) != 0) {
    return gst_allocator_alloc(nullptr, size, params);
  }
  try {
    auto* owner = new Owner(reinterpret_cast<PinnedAllocator*>(allocator)->pool->take(whole + params->align));
    std::byte* data = owner->get() + (-reinterpret_cast<std::uintptr_t>(owner->get()) & params->align);
    return gst_memory_new_wrapped(params->flags, data, whole, params->prefix, size, owner,
                                  [](void* own) { delete static_cast<Owner*>(own); });
  } catch (const std::exception&) {
    return gst_allocator_alloc(nullptr, size, params);
  }
}

void init_allocator_class(void* type_class, void* /*data*/) {
  static_cast<GstAllocatorClass*>(type_class)->alloc = allocate;
  static_cast<GObjectClass*>(type_class)->finalize = [](GObject* object) {
    delete reinterpret_cast<PinnedAllocator*>(object)->pool;
    static_cast<GObjectClass*>(g_type_class_peek(GST_TYPE_ALLOCATOR))->finalize(object);
  };
}

}  // namespace

Object<GstAllocator> new_pinned_allocator(const std::shared_ptr<Gpu>& gpu) {
  static const GType type =
      g_type_register_static_simple(GST_TYPE_ALLOCATOR, "GstSpectralPinnedAllocator", sizeof(GstAllocatorClass),
                                    init_allocator_class, sizeof(PinnedAllocator), nullptr, GTypeFlags{});
  Object<GstAllocator> allocator(static_cast<GstAllocator*>(gst_object_ref_sink(g_object_new(type, nullptr))));
  allocator->mem_type = GST_ALLOCATOR_SYSMEM;
  reinterpret_cast<PinnedAllocator*>(allocator.get())->pool = new BlockPool(BlockPool::Kind::pinned, gpu);
  return allocator;
}

}  // namespace spectral::gst
