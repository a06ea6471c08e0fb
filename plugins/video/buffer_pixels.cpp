#include "video/buffer_pixels.h"

#include <algorithm>

#include "video/cuda_memory.h"

namespace spectral::gst {
namespace {

// The bytes of `buffer` from `offset` on, as far as `size` needs. Other memories stay unmapped.
Block map_plane(GstBuffer* buffer, gsize offset, gsize size) {
  guint index = 0;
  guint count = 0;
  gsize skip = 0;
  const gsize whole = gst_buffer_get_size(buffer);
  require_stream(offset < whole && size <= whole - offset &&
                     gst_buffer_find_memory(buffer, offset, size, &index, &count, &skip) != FALSE,
                 "a buffer of ", whole, " bytes is too small for its picture, which reaches to byte ", offset + size);
  const auto mapping = std::make_shared<Mapping>(buffer, GST_MAP_READ, index, count);
  return {{mapping, mapping->bytes().data() + skip}, nullptr};
}

// A buffer's picture, in CUDA or system memory.
class Pixels {
 public:
  Pixels(const VideoFormat& format, GstBuffer* buffer)
      : info_(format.info()), word_bytes_(format.word_bytes()), buffer_(buffer), on_gpu_(map_cuda_picture(buffer)) {}

  // From byte `left` of line `top` on. Throws unless the plane holds `extent` there.
  Plane part(int plane, std::int64_t left, std::int64_t top, const Transfer& extent) const {
    const GstVideoMeta* meta = gst_buffer_get_video_meta(buffer_);
    const std::int64_t stride = on_gpu_           ? on_gpu_->strides[plane]
                                : meta != nullptr ? meta->stride[plane]
                                                  : info_.stride[plane];
    require_stream(left + static_cast<std::int64_t>(extent.bytes) <= stride && stride % word_bytes_ == 0,
                   "a buffer's stride of ", stride, " bytes does not suit its picture");
    const std::int64_t first = top * stride + left;
    const std::size_t end = first + (extent.rows - 1) * stride + extent.bytes;
    const Block block = on_gpu_ ? on_gpu_->plane(plane, end)
                                : map_plane(buffer_, meta != nullptr ? meta->offset[plane] : info_.offset[plane], end);
    return {{{block.data, block.data.get() + first}, block.gpu}, stride, extent.rows};
  }

  // Whether the buffer is in system memory, and has room for `rows` whole lines of the plane.
  bool holds(int plane, std::size_t rows) const {
    const GstVideoMeta* meta = gst_buffer_get_video_meta(buffer_);
    return !on_gpu_ &&
           (meta != nullptr ? meta->offset[plane] + rows * meta->stride[plane]
                            : info_.offset[plane] + rows * info_.stride[plane]) <= gst_buffer_get_size(buffer_);
  }

 private:
  const GstVideoInfo& info_;
  int word_bytes_;
  GstBuffer* buffer_;
  std::optional<CudaPicture> on_gpu_;
};

}  // namespace

Crop crop_of(const VideoFormat& format, GstBuffer* buffer) {
  const GstVideoInfo& info = format.info();
  const GstVideoMeta* meta = gst_buffer_get_video_meta(buffer);
  const GstVideoCropMeta* crop = gst_buffer_get_video_crop_meta(buffer);
  const GstVideoCropMeta area =
      crop != nullptr ? *crop
                      : GstVideoCropMeta{{}, 0, 0, static_cast<guint>(info.width), static_cast<guint>(info.height)};
  const guint64 width = std::min<guint>(meta != nullptr ? meta->width : info.width, G_MAXINT);
  const guint64 height = std::min<guint>(meta != nullptr ? meta->height : info.height, G_MAXINT);
  require_stream(meta == nullptr || meta->format == info.finfo->format,
                 "a buffer's video meta has another format than its caps");
  require_stream(area.width > 0 && area.height > 0 && guint64{area.x} + area.width <= width &&
                     guint64{area.y} + area.height <= height,
                 "a buffer of ", width, " x ", height, " pixels does not hold its picture of ", area.width, " x ",
                 area.height, " at ", area.x, ", ", area.y);
  return {static_cast<int>(area.x), static_cast<int>(area.y), static_cast<int>(area.width),
          static_cast<int>(area.height)};
}

std::vector<Plane> planes_of(const VideoFormat& format, GstBuffer* buffer) {
  const GstVideoInfo& info = format.info();
  const Crop crop = crop_of(format, buffer);
  const Picture whole = format.picture(crop.width, crop.height);
  const Pixels source(format, buffer);
  std::vector<Plane> planes(info.finfo->n_planes);
  for (int number = 0; const Component& component : whole.components) {
    const int shrink = static_cast<int>(info.finfo->w_sub[number]);
    require_stream(planes.size() > 1 || crop.x % (1 << shrink) == 0, "a crop at x=", crop.x,
                   " splits the pairs of pixels in ", info.finfo->name);
    const int top = crop.y >> info.finfo->h_sub[number];
    Transfer extent = plane_extent(whole, component.plane);
    // Each field has chroma lines of its own, so there is an even number of them.
    const bool has_one_more =
        GST_VIDEO_INFO_IS_INTERLACED(&info) && info.finfo->h_sub[number] > 0 && extent.rows % 2 != 0;
    if (has_one_more && source.holds(component.plane, top + extent.rows + 1)) ++extent.rows;
    planes[component.plane] =
        source.part(component.plane, std::int64_t{crop.x >> shrink} * component.pixel_stride, top, extent);
    ++number;
  }
  return planes;
}

PictureBlocks components_of(const VideoFormat& format, GstBuffer* buffer, const Tiles& tiles) {
  const GstVideoFormatInfo& kind = *format.info().finfo;
  const Crop crop = crop_of(format, buffer);
  const std::vector<int> used = !tiles.components.empty() ? tiles.components
                                : tiles.picture.rgb       ? std::vector{0, 1, 2}
                                                          : std::vector{0};
  const Pixels source(format, buffer);
  PictureBlocks blocks;
  for (const int number : used) {
    const Component& component = tiles.picture.components[number];
    const std::int64_t left = component.offset + std::int64_t{crop.x >> kind.w_sub[number]} * component.pixel_stride;
    const int top = crop.y >> kind.h_sub[number];
    const Transfer extent{
        .bytes = static_cast<std::size_t>(component.width - 1) * component.pixel_stride + format.word_bytes(),
        .rows = static_cast<std::size_t>(component.height)};
    const Plane plane = source.part(component.plane, left, top, extent);
    blocks.at(number) = {plane.pixels, plane.stride};
  }
  return blocks;
}

PictureArrangement arrangement_of(const GstVideoInfo& info) {
  PictureArrangement arrangement{.bytes = info.size};
  std::ranges::copy(info.offset, arrangement.offsets.begin());
  std::ranges::copy(info.stride, arrangement.strides.begin());
  return arrangement;
}

}  // namespace spectral::gst
