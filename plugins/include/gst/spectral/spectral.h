/* Frames, bins and peaks where they lie, for applications. Build with `pkg-config gstreamer-cudaspectral-1.0`. */
#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

#define GST_SPECTRAL_API __attribute__((visibility("default")))

/* Float32 in C order. The first dimension counts frames or pictures. */
typedef struct {
  void* data;
  int device;          /* The CUDA device that `data` is on, or -1 for the host. */
  gboolean is_complex; /* Whether each value is two floats. */
  int dimensions;
  gint64 shape[8];
  void* reserved[4];
} GstSpectralMap;

/* Maps a buffer of `caps` with no copy to or from a GPU. Its bytes are complete, so any CUDA stream may use them at
 * once. GST_MAP_WRITE needs a writable buffer, whose copies stay as they are. */
GST_SPECTRAL_API gboolean gst_spectral_map(GstBuffer* buffer, const GstCaps* caps, GstMapFlags flags,
                                           GstSpectralMap* map, GError** error);

/* Waits for the work that is queued on `cuda_stream`, if the data is on a GPU, and lets go of it. */
GST_SPECTRAL_API gboolean gst_spectral_unmap(GstSpectralMap* map, void* cuda_stream, GError** error);

/* The time of frame `index` of the buffer, as a timestamp. It is GST_CLOCK_STIME_NONE if the caps do not fit. */
GST_SPECTRAL_API GstClockTimeDiff gst_spectral_frame_time(GstBuffer* buffer, const GstCaps* caps, gint64 index);

/* `unit` is empty where the `size` coordinates only count. All lasts for the call. */
typedef void (*GstSpectralAxisFunc)(const gchar* name, const gchar* unit, gint64 size, const gdouble* coordinates,
                                    gpointer data);

/* Calls `func` for each dimension of the buffer's map. The first is "time", with the frames' timestamps in seconds,
 * which are NaN for a picture without one. */
GST_SPECTRAL_API gboolean gst_spectral_foreach_axis(GstBuffer* buffer, const GstCaps* caps, GstSpectralAxisFunc func,
                                                    gpointer data, GError** error);

/* A DLManagedTensor of the buffer's bytes, for reading, or NULL. It outlives the buffer and its pipeline. Its
 * deleter waits for the default stream, in the data's context and in the device's primary one. */
GST_SPECTRAL_API void* gst_spectral_to_dlpack(GstBuffer* buffer, const GstCaps* caps, GError** error);

/* For gst_element_set_context() on a pipeline that has not started: its elements then use this CUcontext in place of
 * a device's primary one. It must outlive them and their results. */
GST_SPECTRAL_API GstContext* gst_spectral_context_new(void* cuda_context);

G_END_DECLS
