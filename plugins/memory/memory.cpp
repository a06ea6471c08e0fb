#include "memory/memory.h"

#include <atomic>

#include "stream/blocks.h"

namespace spectral::gst {
namespace {

// Copies and parts of a memory share this, until one of them is written to. A copy that is made while it is being
// written shares nothing.
struct Payload {
  Batch batch;
  std::shared_ptr<const WeakElement> owner{};
  std::atomic<int> writers = 0;

  // Posts the exception that is being handled.
  void post_error() const { post_current_error(owner ? owner->lock().get() : nullptr); }
};

std::shared_ptr<Payload> new_payload(Block block, std::size_t bytes) {
  static const auto& bytewise = *new std::shared_ptr<const Layout>(
      new Layout{.grids = {{.components = {0}}}, .row_type = ArrayType{ElementType::uint8}});
  auto payload = std::make_shared<Payload>();
  payload->batch = make_batch(bytewise, std::move(block), static_cast<std::int64_t>(bytes));
  return payload;
}

struct Memory : GstMemory {
  std::shared_ptr<Payload> payload;
};

GstAllocator* allocator();

GstMemory* new_memory(std::shared_ptr<Payload> payload, int flags, GstMemory* parent, gsize whole, gsize offset,
                      gsize size) {
  auto* memory = new Memory{{}, std::move(payload)};
  gst_memory_init(memory, static_cast<GstMemoryFlags>(flags), allocator(), parent, whole, 15, offset, size);
  return memory;
}

GstMemory* new_part(std::shared_ptr<Payload> payload, GstMemory* memory, int flags, GstMemory* parent, gssize offset,
                    gssize size) {
  return new_memory(std::move(payload), flags, parent, memory->maxsize, memory->offset + offset,
                    size < 0 ? memory->size - offset : size);
}

GstMemory* copy(GstMemory* memory, gssize offset, gssize size) {
  const std::shared_ptr<Payload>& payload = static_cast<Memory*>(memory)->payload;
  try {
    return new_part(payload->writers == 0
                        ? payload
                        : new_payload(duplicate(payload->batch.block(), memory->maxsize), memory->maxsize),
                    memory, 0, nullptr, offset, size);
  } catch (const std::exception&) {
    payload->post_error();
    return nullptr;
  }
}

// Writing gives the memory a payload of its own, which is on the host alone.
void* map(GstMemory* base, GstMapInfo* info, gsize /*size*/) {
  std::shared_ptr<Payload>& payload = static_cast<Memory*>(base)->payload;
  try {
    Block host = payload->batch.on_host();
    if ((info->flags & GST_MAP_WRITE) != 0 && payload->writers == 0) {
      if (payload.use_count() > 1) host = duplicate(host, base->maxsize);
      payload = new_payload(host, base->maxsize);
    }
    if ((info->flags & GST_MAP_WRITE) != 0) ++payload->writers;
    return const_cast<std::byte*>(host.data.get());
  } catch (const std::exception&) {
    payload->post_error();
    return nullptr;
  }
}

void init_allocator(GTypeInstance* instance, void* /*type_class*/) {
  GstAllocator* own = GST_ALLOCATOR_CAST(instance);
  own->mem_type = "SpectralMemory";
  own->mem_map_full = map;
  own->mem_unmap_full = [](GstMemory* memory, GstMapInfo* info) {
    if ((info->flags & GST_MAP_WRITE) != 0) --static_cast<Memory*>(memory)->payload->writers;
  };
  own->mem_copy = copy;
  own->mem_share = [](GstMemory* memory, gssize offset, gssize size) {
    return new_part(static_cast<Memory*>(memory)->payload, memory, GST_MEMORY_FLAG_READONLY,
                    memory->parent != nullptr ? memory->parent : memory, offset, size);
  };
  GST_OBJECT_FLAG_SET(own, GST_ALLOCATOR_FLAG_CUSTOM_ALLOC);
  GST_OBJECT_FLAG_SET(own, GST_OBJECT_FLAG_MAY_BE_LEAKED);
}

GstAllocator* allocator() {
  static GstAllocator* const instance = [] {
    const auto init_class = [](void* type_class, void*) {
      static_cast<GstAllocatorClass*>(type_class)->free = [](GstAllocator*, GstMemory* memory) {
        delete static_cast<Memory*>(memory);
      };
    };
    const GType type =
        g_type_register_static_simple(GST_TYPE_ALLOCATOR, "GstSpectralAllocator", sizeof(GstAllocatorClass), init_class,
                                      sizeof(GstAllocator), init_allocator, GTypeFlags{});
    return static_cast<GstAllocator*>(gst_object_ref_sink(g_object_new(type, nullptr)));
  }();
  return instance;
}

Buffer wrap(std::shared_ptr<Payload> payload) {
  const std::size_t bytes = payload->batch.bytes();
  Buffer buffer(gst_buffer_new());
  gst_buffer_append_memory(buffer.get(), new_memory(std::move(payload), 0, nullptr, bytes, 0, bytes));
  return buffer;
}

Memory* whole_memory(GstBuffer* buffer) {
  GstMemory* memory = gst_buffer_n_memory(buffer) == 1 ? gst_buffer_peek_memory(buffer, 0) : nullptr;
  return memory != nullptr && memory->allocator == allocator() && memory->size == memory->maxsize
             ? static_cast<Memory*>(memory)
             : nullptr;
}

Block copy_of(GstBuffer* buffer) { return duplicate({share_bytes(buffer)}, gst_buffer_get_size(buffer)); }

}  // namespace

Buffer make_buffer(Batch&& batch, std::shared_ptr<const WeakElement> owner, Buffer shell) {
  auto payload = std::make_shared<Payload>();
  payload->batch = std::move(batch);
  payload->batch.source.reset();
  payload->owner = std::move(owner);
  if (!shell) return wrap(std::move(payload));
  auto* const memory = static_cast<Memory*>(gst_buffer_peek_memory(shell.get(), 0));
  memory->size = memory->maxsize = payload->batch.bytes();
  memory->payload = std::move(payload);
  return shell;
}

Buffer to_shell(Buffer buffer) {
  const bool is_writable =
      gst_buffer_is_writable(buffer.get()) != FALSE && gst_buffer_is_all_memory_writable(buffer.get()) != FALSE;
  Memory* const memory = is_writable ? whole_memory(buffer.get()) : nullptr;
  void* metas = nullptr;
  if (memory == nullptr || memory->parent != nullptr || GST_MINI_OBJECT_REFCOUNT_VALUE(memory) != 1 ||
      buffer->pool != nullptr || gst_buffer_iterate_meta(buffer.get(), &metas) != nullptr) {
    return nullptr;
  }
  memory->payload.reset();
  GST_BUFFER_FLAGS(buffer.get()) = 0;
  GST_BUFFER_DTS(buffer.get()) = GST_CLOCK_TIME_NONE;
  return buffer;
}

Buffer make_buffer(const Block& block, std::size_t bytes) { return wrap(new_payload(block, bytes)); }

// What these two return holds the payload, which makes a later writer copy it first.
Batch batch_in(GstBuffer* buffer, std::shared_ptr<const Layout> layout, std::int64_t frames, bool outlasts_buffer) {
  const Memory* memory = whole_memory(buffer);
  if (memory == nullptr)
    return make_batch(std::move(layout), outlasts_buffer ? copy_of(buffer) : bytes_of(buffer), frames);
  const Batch& own = memory->payload->batch;
  return {std::move(layout), 0, frames, false, {memory->payload, own.contents.get()}, nullptr, own.provenance};
}

Block bytes_of(GstBuffer* buffer) {
  const Memory* memory = whole_memory(buffer);
  if (memory == nullptr) return {host_bytes(buffer)};
  const Block result = memory->payload->batch.block();
  return {{memory->payload, result.data.get()}, result.gpu};
}

Block writable_bytes_of(GstBuffer* buffer) {
  require_stream(gst_buffer_is_writable(buffer) != FALSE,
                 "the buffer is not writable: call gst_buffer_make_writable()");
  const std::size_t bytes = gst_buffer_get_size(buffer);
  const Memory* memory = whole_memory(buffer);
  const bool is_shared =
      memory != nullptr && (memory->payload.use_count() > 1 || gst_buffer_is_all_memory_writable(buffer) == FALSE);
  Block block = memory != nullptr ? memory->payload->batch.block() : copy_of(buffer);
  if (is_shared) block = duplicate(block, bytes);
  const auto payload = new_payload(block, bytes);
  GstMemory* const own = new_memory(payload, 0, nullptr, bytes, 0, bytes);
  gst_buffer_replace_all_memory(buffer, own);
  // As for any map, the lock makes a copy of the buffer copy the memory too.
  gst_memory_lock(gst_memory_ref(own), GST_LOCK_FLAG_READWRITE);
  ++payload->writers;
  const auto unlock = [own, payload](const std::byte*) {
    --payload->writers;
    gst_memory_unlock(own, GST_LOCK_FLAG_READWRITE);
    gst_memory_unref(own);
  };
  return {{block.data.get(), unlock}, block.gpu};
}

std::shared_ptr<const std::byte> host_bytes(GstBuffer* buffer) {
  std::shared_ptr<const std::byte> bytes = share_bytes(buffer);
  if (reinterpret_cast<std::uintptr_t>(bytes.get()) % alignof(float) == 0) return bytes;
  return duplicate({bytes, nullptr}, gst_buffer_get_size(buffer)).data;
}

GType deferred_memory_api() {
  static const gchar* tags[] = {GST_META_TAG_MEMORY_STR, nullptr};
  static const GType type = gst_meta_api_type_register("GstSpectralDeferredWorkAPI", tags);
  return type;
}

}  // namespace spectral::gst
