#include <gst/spectral/spectral.h>

#include <algorithm>
#include <cmath>

#include "access/reporting.h"
#include "memory/memory.h"
#include "negotiation/layout_caps.h"
#include "negotiation/placement_query.h"
#include "timing/frame_times.h"

using namespace spectral;
using namespace spectral::gst;

namespace {

Layout layout_for(GstBuffer* buffer, const GstCaps* caps) {
  require_stream(buffer != nullptr && caps != nullptr && gst_caps_is_fixed(caps) != FALSE,
                 "a buffer and its fixed caps are needed");
  return to_layout(caps);
}

}  // namespace

gboolean gst_spectral_map(GstBuffer* buffer, const GstCaps* caps, GstMapFlags flags, GstSpectralMap* map,
                          GError** error) {
  *map = {};
  return reporting(error, [&] {
    const Layout layout = layout_for(buffer, caps);
    const std::int64_t frames = FrameTimes(layout, buffer, {}).count();
    const Block block = (flags & GST_MAP_WRITE) != 0 ? writable_bytes_of(buffer) : bytes_of(buffer);
    const std::vector<int> shape = frame_shape(layout);
    *map = {const_cast<std::byte*>(block.data.get()),
            block.gpu ? block.gpu->device() : -1,
            static_cast<gboolean>(layout.is_complex()),
            static_cast<int>(shape.size()) + 1,
            {frames},
            {new Block(block)}};
    std::ranges::copy(shape, map->shape + 1);
  });
}

gboolean gst_spectral_unmap(GstSpectralMap* map, void* cuda_stream, GError** error) {
  const std::unique_ptr<Block> block(static_cast<Block*>(std::exchange(*map, {}).reserved[0]));
  return reporting(error, [&] {
    if (block && block->gpu) block->gpu->synchronize(cuda_stream);
  });
}

GstClockTimeDiff gst_spectral_frame_time(GstBuffer* buffer, const GstCaps* caps, gint64 index) {
  GstClockTimeDiff time = GST_CLOCK_STIME_NONE;
  reporting(nullptr, [&] { time = FrameTimes(layout_for(buffer, caps), buffer, {}).time(index); });
  return time;
}

gboolean gst_spectral_foreach_axis(GstBuffer* buffer, const GstCaps* caps, GstSpectralAxisFunc func, gpointer data,
                                   GError** error) {
  return reporting(error, [&] {
    const Layout layout = layout_for(buffer, caps);
    const FrameTimes times(layout, buffer, {});
    NamedAxis frames{"time", times.count(), "s"};
    for (std::int64_t index = 0; index < frames.size; ++index) {
      const GstClockTimeDiff time = times.time(index);
      frames.values.push_back(GST_CLOCK_STIME_IS_VALID(time) ? static_cast<double>(time) / GST_SECOND : NAN);
    }
    std::vector<NamedAxis> axes = frame_type(layout).axes;
    axes.insert(axes.begin(), frames);
    for (const NamedAxis& axis : axes) {
      std::vector<double> coordinates(axis.size);
      for (std::int64_t index = 0; index < axis.size; ++index) coordinates[index] = axis.at(index);
      func(axis.name.c_str(), axis.unit.c_str(), axis.size, coordinates.data(), data);
    }
  });
}

GstContext* gst_spectral_context_new(void* cuda_context) {
  GstContext* context = gst_context_new(kContextType, TRUE);
  gst_structure_set(gst_context_writable_structure(context), "context", G_TYPE_POINTER, cuda_context, nullptr);
  return context;
}
