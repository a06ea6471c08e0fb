#include "common/memory.h"

#include <atomic>
#include <mutex>

#include "common/executor.h"

namespace spectral::gst {
namespace {

// Copies and parts of a memory share this, until one of them is written to. A copy that is made while it is being
// written shares nothing.
class Payload {
 public:
  explicit Payload(const Work& work)
      : bytes_(work.bytes()), executor_(work.run->executor), lineage_(work.lineage), work_(work) {}
  Payload(Block result, std::size_t bytes) : bytes_(bytes), result_(std::move(result)) {}

  std::optional<Work> pending() {
    const std::scoped_lock lock(mutex_);
    return work_;
  }

  Block result() {
    const std::scoped_lock lock(mutex_);
    if (work_) {
      result_ = work_->run->executor->execute(*work_);
      work_.reset();
    }
    return result_;
  }

  Block on_host() {
    const std::scoped_lock lock(mutex_);
    if (host_.data) return host_;
    return host_ = download(result(), bytes_);
  }

  std::atomic<int>& writers() { return writers_; }
  const std::shared_ptr<const Lineage>& lineage() const { return lineage_; }

  Object<GstElement> owner() const {
    const std::shared_ptr<Executor> executor = executor_.lock();
    return executor ? executor->owner() : nullptr;
  }

 private:
  std::recursive_mutex mutex_;
  std::atomic<int> writers_ = 0;
  std::size_t bytes_;
  std::weak_ptr<Executor> executor_;  // A result does not keep its plan alive.
  std::shared_ptr<const Lineage> lineage_;
  std::optional<Work> work_;
  Block result_;
  Block host_;
};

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
    return new_part(payload->writers() == 0
                        ? payload
                        : std::make_shared<Payload>(duplicate(payload->result(), memory->maxsize), memory->maxsize),
                    memory, 0, nullptr, offset, size);
  } catch (const std::exception&) {
    post_current_error(payload->owner().get());
    return nullptr;
  }
}

// Writing gives the memory a payload of its own, which is on the host alone.
void* map(GstMemory* base, GstMapInfo* info, gsize /*size*/) {
  std::shared_ptr<Payload>& payload = static_cast<Memory*>(base)->payload;
  try {
    Block host = payload->on_host();
    if ((info->flags & GST_MAP_WRITE) != 0 && payload->writers() == 0) {
      if (payload.use_count() > 1) host = duplicate(host, base->maxsize);
      payload = std::make_shared<Payload>(host, base->maxsize);
    }
    if ((info->flags & GST_MAP_WRITE) != 0) ++payload->writers();
    return const_cast<std::byte*>(host.data.get());
  } catch (const std::exception&) {
    post_current_error(payload->owner().get());
    return nullptr;
  }
}

void init_allocator(GTypeInstance* instance, void* /*type_class*/) {
  GstAllocator* own = GST_ALLOCATOR_CAST(instance);
  own->mem_type = "SpectralMemory";
  own->mem_map_full = map;
  own->mem_unmap_full = [](GstMemory* memory, GstMapInfo* info) {
    if ((info->flags & GST_MAP_WRITE) != 0) --static_cast<Memory*>(memory)->payload->writers();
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

Buffer wrap(std::shared_ptr<Payload> payload, std::size_t bytes) {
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

}  // namespace

Buffer make_buffer(const Work& work, bool deferred) {
  auto payload = std::make_shared<Payload>(work);
  if (!deferred) payload->result();
  return wrap(std::move(payload), work.bytes());
}

Buffer make_buffer(const Block& result, std::size_t bytes) {
  return wrap(std::make_shared<Payload>(result, bytes), bytes);
}

std::optional<Work> deferred_work(GstBuffer* buffer) {
  const Memory* memory = whole_memory(buffer);
  return memory != nullptr ? memory->payload->pending() : std::nullopt;
}

std::shared_ptr<const Lineage> lineage_of(GstBuffer* buffer) {
  const Memory* memory = whole_memory(buffer);
  return memory != nullptr ? memory->payload->lineage() : nullptr;
}

Block bytes_of(GstBuffer* buffer) {
  if (const Memory* memory = whole_memory(buffer)) {
    // Holding the payload makes a later writer copy it first.
    const Block result = memory->payload->result();
    return {{memory->payload, result.data.get()}, result.gpu};
  }
  return {host_bytes(buffer), nullptr};
}

Block lasting_bytes_of(GstBuffer* buffer) {
  if (whole_memory(buffer) != nullptr) return bytes_of(buffer);
  return duplicate({share_bytes(buffer), nullptr}, gst_buffer_get_size(buffer));
}

Block writable_bytes_of(GstBuffer* buffer) {
  require_stream(gst_buffer_is_writable(buffer) != FALSE,
                 "the buffer is not writable: call gst_buffer_make_writable()");
  const std::size_t bytes = gst_buffer_get_size(buffer);
  const Memory* memory = whole_memory(buffer);
  const bool is_shared =
      memory != nullptr && (memory->payload.use_count() > 1 || gst_buffer_is_all_memory_writable(buffer) == FALSE);
  Block block = memory != nullptr ? memory->payload->result() : lasting_bytes_of(buffer);
  if (is_shared) block = duplicate(block, bytes);
  const auto payload = std::make_shared<Payload>(block, bytes);
  GstMemory* const own = new_memory(payload, 0, nullptr, bytes, 0, bytes);
  gst_buffer_replace_all_memory(buffer, own);
  // As for any map, the lock makes a copy of the buffer copy the memory too.
  gst_memory_lock(gst_memory_ref(own), GST_LOCK_FLAG_READWRITE);
  ++payload->writers();
  const auto unlock = [own, payload](const std::byte*) {
    --payload->writers();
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

GType deferred_work_api() {
  static const gchar* tags[] = {GST_META_TAG_MEMORY_STR, nullptr};
  static const GType type = gst_meta_api_type_register("GstSpectralDeferredWorkAPI", tags);
  return type;
}

}  // namespace spectral::gst
