// Owners of GStreamer's handles.
#pragma once

#include <gst/gst.h>

#include <cstddef>
#include <memory>
#include <span>
#include <utility>

#include "common/errors.h"

namespace spectral::gst {

struct UnrefMiniObject {
  void operator()(void* object) const { gst_mini_object_unref(GST_MINI_OBJECT_CAST(object)); }
};

struct UnrefObject {
  void operator()(void* object) const { g_object_unref(object); }
};

using Buffer = std::unique_ptr<GstBuffer, UnrefMiniObject>;
using Caps = std::unique_ptr<GstCaps, UnrefMiniObject>;
using Event = std::unique_ptr<GstEvent, UnrefMiniObject>;
using Query = std::unique_ptr<GstQuery, UnrefMiniObject>;
template <class T>
using Object = std::unique_ptr<T, UnrefObject>;

// A buffer's bytes, for as long as this lives.
class Mapping {
 public:
  explicit Mapping(GstBuffer* buffer, int flags = GST_MAP_READ, guint first_memory = 0, guint memories = -1) {
    require_stream(gst_buffer_map_range(buffer, first_memory, static_cast<int>(memories), &info_,
                                        static_cast<GstMapFlags>(flags)) != FALSE,
                   "a buffer cannot be mapped");
    // Only now, as a shared buffer cannot be written.
    buffer_.reset(gst_buffer_ref(buffer));
  }
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping() { gst_buffer_unmap(buffer_.get(), &info_); }

  std::byte* writable() const { return reinterpret_cast<std::byte*>(info_.data); }
  std::span<const std::byte> bytes() const { return {reinterpret_cast<const std::byte*>(info_.data), info_.size}; }

 private:
  Buffer buffer_;
  GstMapInfo info_{};
};

// A pointer to a buffer's bytes that keeps them mapped.
inline std::shared_ptr<const std::byte> share_bytes(GstBuffer* buffer) {
  const auto mapping = std::make_shared<Mapping>(buffer);
  return {mapping, mapping->bytes().data()};
}

// An element that may be gone by the time that it is needed.
class WeakElement {
 public:
  explicit WeakElement(GstElement* element) { g_weak_ref_init(&reference_, element); }
  WeakElement(const WeakElement&) = delete;
  WeakElement& operator=(const WeakElement&) = delete;
  ~WeakElement() { g_weak_ref_clear(&reference_); }

  Object<GstElement> lock() const { return Object<GstElement>(static_cast<GstElement*>(g_weak_ref_get(&reference_))); }

 private:
  mutable GWeakRef reference_{};
};

}  // namespace spectral::gst
