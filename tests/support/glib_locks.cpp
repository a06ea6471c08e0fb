// Preloaded under ThreadSanitizer, to show it how GLib and GStreamer order threads: by futexes and reference counts,
// in code that is not instrumented.
#include <dlfcn.h>
#include <gst/gst.h>
#include <sanitizer/tsan_interface.h>

#define SPECTRAL_ORIGINAL(name) \
  static const auto original = reinterpret_cast<decltype(&(name))>(dlsym(RTLD_NEXT, #name))

template <class T>
static T* acquired(T* object) {
  if (object != nullptr) __tsan_acquire(object);
  return object;
}

void g_mutex_lock(GMutex* mutex) {
  SPECTRAL_ORIGINAL(g_mutex_lock);
  original(mutex);
  __tsan_acquire(mutex);
}

gboolean g_mutex_trylock(GMutex* mutex) {
  SPECTRAL_ORIGINAL(g_mutex_trylock);
  const gboolean is_locked = original(mutex);
  if (is_locked != FALSE) __tsan_acquire(mutex);
  return is_locked;
}

void g_mutex_unlock(GMutex* mutex) {
  SPECTRAL_ORIGINAL(g_mutex_unlock);
  __tsan_release(mutex);
  original(mutex);
}

// A recursive mutex is a visible one, which its first user allocates.
void g_rec_mutex_lock(GRecMutex* mutex) {
  SPECTRAL_ORIGINAL(g_rec_mutex_lock);
  original(acquired(mutex));
  __tsan_release(mutex);
}

void g_cond_wait(GCond* condition, GMutex* mutex) {
  SPECTRAL_ORIGINAL(g_cond_wait);
  __tsan_release(mutex);
  original(condition, mutex);
  __tsan_acquire(mutex);
}

gboolean g_cond_wait_until(GCond* condition, GMutex* mutex, gint64 end) {
  SPECTRAL_ORIGINAL(g_cond_wait_until);
  __tsan_release(mutex);
  const gboolean is_woken = original(condition, mutex, end);
  __tsan_acquire(mutex);
  return is_woken;
}

void g_async_queue_push(GAsyncQueue* queue, void* item) {
  SPECTRAL_ORIGINAL(g_async_queue_push);
  __tsan_release(item);
  original(queue, item);
}

void* g_async_queue_try_pop(GAsyncQueue* queue) {
  SPECTRAL_ORIGINAL(g_async_queue_try_pop);
  return acquired(original(queue));
}

void* g_async_queue_timeout_pop(GAsyncQueue* queue, guint64 microseconds) {
  SPECTRAL_ORIGINAL(g_async_queue_timeout_pop);
  return acquired(original(queue, microseconds));
}

void gst_mini_object_unref(GstMiniObject* object) {
  SPECTRAL_ORIGINAL(gst_mini_object_unref);
  __tsan_release(object);
  original(acquired(object));
}

// Whoever finds an object writable comes after all who have let go of it.
gboolean gst_mini_object_is_writable(const GstMiniObject* object) {
  SPECTRAL_ORIGINAL(gst_mini_object_is_writable);
  const gboolean is_writable = original(object);
  if (is_writable != FALSE) __tsan_acquire(const_cast<GstMiniObject*>(object));
  return is_writable;
}

// The branches of a tee share an event, and GStreamer drops their references out of sight.
gboolean gst_pad_event_default(GstPad* pad, GstObject* parent, GstEvent* event) {
  SPECTRAL_ORIGINAL(gst_pad_event_default);
  __tsan_release(event);
  return original(pad, parent, event);
}

void g_slice_free1(gsize size, void* block) {
  SPECTRAL_ORIGINAL(g_slice_free1);
  original(size, acquired(block));
}

void(g_free)(void* block) {
  SPECTRAL_ORIGINAL(g_free);
  original(acquired(block));
}
