#include "video/description.h"

#include <gst/video/video.h>

#include <algorithm>

namespace spectral::gst {
namespace {

bool is_about_memory(GType api) {
  return api == GST_VIDEO_CROP_META_API_TYPE || api == GST_PARENT_BUFFER_META_API_TYPE ||
         gst_meta_api_type_has_tag(api, g_quark_from_static_string(GST_META_TAG_MEMORY_STR)) != FALSE;
}

// Makes a range count from the start of the crop's, and cuts it to that. False if nothing is left.
bool crop_range(guint& start, guint& length, guint crop_start, guint crop_length) {
  const auto inside = [&](std::int64_t at) { return std::clamp<std::int64_t>(at - crop_start, 0, crop_length); };
  length = inside(std::int64_t{start} + length) - inside(start);
  start = inside(start);
  return length > 0;
}

bool survives(GstMeta* meta, const GstVideoCropMeta* crop) {
  if (crop == nullptr || meta->info->api != GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)
    return !is_about_memory(meta->info->api);
  auto& region = *reinterpret_cast<GstVideoRegionOfInterestMeta*>(meta);
  return crop_range(region.x, region.w, crop->x, crop->width) && crop_range(region.y, region.h, crop->y, crop->height);
}

}  // namespace

Buffer description_of(GstBuffer* picture) {
  Buffer description(gst_buffer_new());
  add_description(description.get(), picture);
  const auto sift = [](GstBuffer*, GstMeta** meta, void* crop) -> gboolean {
    if (!survives(*meta, static_cast<const GstVideoCropMeta*>(crop))) *meta = nullptr;
    return TRUE;
  };
  gst_buffer_foreach_meta(description.get(), sift, gst_buffer_get_video_crop_meta(picture));
  return description;
}

void add_description(GstBuffer* picture, GstBuffer* description) {
  gst_buffer_copy_into(picture, description,
                       static_cast<GstBufferCopyFlags>(GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_META), 0, -1);
}

}  // namespace spectral::gst
