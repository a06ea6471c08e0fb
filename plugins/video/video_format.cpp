#include "video/video_format.h"

#include <algorithm>
#include <array>

#include "common/handles.h"
#include "common/properties.h"
#include "video/cuda_memory.h"
#include "video/picture_copy.h"

namespace spectral::gst {
namespace {

// Upstream prefers the first.
constexpr const char* kVideoFormats =
    "{ I420, NV12, YV12, NV21, Y42B, NV16, NV61, Y444, NV24, Y41B, YUY2, UYVY, YVYU, VYUY, AYUV, VUYA, A420, v308, "
    "IYU2, P010_10LE, P012_LE, P016_LE, I420_10LE, I420_12LE, I422_10LE, I422_12LE, Y444_10LE, Y444_12LE, Y444_16LE, "
    "Y210, Y212_LE, Y410, AYUV64, RGBx, BGRx, xRGB, xBGR, RGBA, BGRA, ARGB, ABGR, RGB, BGR, RGB16, BGR16, ARGB64, "
    "RGBA64_LE, RGB10A2_LE, BGR10A2_LE, RGBP, BGRP, GBR, GBRA, GRAY8, GRAY16_LE, GRAY16_BE }";

// Where a component lies in its plane.
struct Place {
  int offset;
  int pixel_stride;
  int shift;
};

Place place_of(const GstVideoFormatInfo& format, int component) {
  // GstVideoFormatInfo describes these loosely or wrongly, and GStreamer reads them with code of their own.
  switch (format.format) {
    case GST_VIDEO_FORMAT_Y410: return {0, 4, std::array{10, 0, 20, 30}.at(component)};
    case GST_VIDEO_FORMAT_RGB10A2_LE: return {0, 4, std::array{0, 10, 20, 30}.at(component)};
    case GST_VIDEO_FORMAT_BGR10A2_LE: return {0, 4, std::array{20, 10, 0, 30}.at(component)};
    case GST_VIDEO_FORMAT_BGR16: return {0, 2, std::array{0, 5, 11}.at(component)};
    case GST_VIDEO_FORMAT_VYUY: return {std::array{1, 2, 0}.at(component), component == 0 ? 2 : 4, 0};
    case GST_VIDEO_FORMAT_P010_10LE:
    case GST_VIDEO_FORMAT_P012_LE:
    case GST_VIDEO_FORMAT_P016_LE:
      return {component == 2 ? 2 : 0, component == 0 ? 2 : 4, 16 - static_cast<int>(format.depth[0])};
    case GST_VIDEO_FORMAT_Y210:
    case GST_VIDEO_FORMAT_Y212_LE:
      return {std::array{0, 2, 6}.at(component), component == 0 ? 4 : 8, 16 - static_cast<int>(format.depth[0])};
    default:
      return {static_cast<int>(format.poffset[component]), format.pixel_stride[component],
              static_cast<int>(format.shift[component])};
  }
}

PixelWord word_of(const GstVideoFormatInfo& format) {
  if (format.n_components == 4 && format.depth[3] == 2) return PixelWord::u32;
  if (format.format == GST_VIDEO_FORMAT_GRAY16_BE) return PixelWord::u16_big_endian;
  return format.depth[0] == 8 ? PixelWord::u8 : PixelWord::u16;
}

int bytes_in(PixelWord word) { return word == PixelWord::u8 ? 1 : word == PixelWord::u32 ? 4 : 2; }

// Only the stretch of each plane that holds wanted pixels goes to a GPU.
class PictureMaterial final : public Material {
 public:
  struct Part {
    int component;
    int plane;
    const std::byte* first;
    const std::byte* end;
    std::int64_t stride;
  };

  PictureMaterial(std::vector<Part> parts, std::vector<Block> planes)
      : parts_(std::move(parts)), planes_(std::move(planes)) {}

  std::shared_ptr<Gpu> gpu() const override { return planes_[parts_[0].plane].gpu; }

  Input place(std::int64_t /*first_frame*/, std::int64_t /*frames*/, Stager& stager) const override {
    PictureView view;
    for (int plane = 0; plane < std::ssize(planes_); ++plane) {
      std::vector<Part> parts;
      std::ranges::copy_if(parts_, std::back_inserter(parts), [&](const Part& part) { return part.plane == plane; });
      if (parts.empty()) continue;
      const std::byte* first = std::ranges::min(parts, {}, &Part::first).first;
      const std::byte* placed =
          stager.place(Bytes(first, std::ranges::max(parts, {}, &Part::end).end), planes_[plane].gpu);
      for (const Part& part : parts) view.components.at(part.component) = {placed + (part.first - first), part.stride};
    }
    return view;
  }

 private:
  std::vector<Part> parts_;
  std::vector<Block> planes_;
};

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
  Pixels(const GstVideoInfo& info, GstBuffer* buffer)
      : info_(info), buffer_(buffer), on_gpu_(map_cuda_picture(buffer)) {}

  // From byte `left` of line `top` on. Throws unless the plane holds `extent` there.
  Plane part(int plane, std::int64_t left, std::int64_t top, const Transfer& extent) const {
    const GstVideoMeta* meta = gst_buffer_get_video_meta(buffer_);
    const std::int64_t stride = on_gpu_           ? on_gpu_->strides[plane]
                                : meta != nullptr ? meta->stride[plane]
                                                  : info_.stride[plane];
    require_stream(
        left + static_cast<std::int64_t>(extent.bytes) <= stride && stride % bytes_in(word_of(*info_.finfo)) == 0,
        "a buffer's stride of ", stride, " bytes does not suit its picture");
    const std::int64_t first = top * stride + left;
    const std::size_t end = first + (extent.rows - 1) * stride + extent.bytes;
    const Block block = on_gpu_ ? on_gpu_->plane(plane, end)
                                : map_plane(buffer_, meta != nullptr ? meta->offset[plane] : info_.offset[plane], end);
    return {{{block.data, block.data.get() + first}, block.gpu}, stride};
  }

 private:
  const GstVideoInfo& info_;
  GstBuffer* buffer_;
  std::optional<CudaPicture> on_gpu_;
};

}  // namespace

std::string video_caps() {
  const std::string fields = text(", format=", kVideoFormats,
                                  ", width=(int)[ 1, max ], height=(int)[ 1, max ], framerate=(fraction)[ 0/1, max ]");
  return (kTakesCudaMemory ? "video/x-raw(memory:CUDAMemory)" + fields + "; " : "") + "video/x-raw" + fields;
}

VideoFormat::VideoFormat(const GstCaps* caps) {
  require_stream(gst_video_info_from_caps(&info_, caps) != FALSE && info_.width > 0 && info_.height > 0,
                 "the input's caps need a format, and a width and height that make a picture under 4 GiB");
  word_ = word_of(*info_.finfo);
}

Picture VideoFormat::picture(int width, int height) const {
  const GstVideoFormatInfo& format = *info_.finfo;
  Picture picture{word_, GST_VIDEO_INFO_IS_RGB(&info_)};
  for (int component = 0; component < static_cast<int>(format.n_components); ++component) {
    const Place place = place_of(format, component);
    picture.components.push_back({GST_VIDEO_SUB_SCALE(format.w_sub[component], width),
                                  GST_VIDEO_SUB_SCALE(format.h_sub[component], height), place.pixel_stride,
                                  static_cast<int>(format.depth[component]), place.shift,
                                  static_cast<int>(format.plane[component]), place.offset});
  }
  return picture;
}

std::vector<int> VideoFormat::components(const std::string& list) const {
  const std::string letters = std::string(GST_VIDEO_INFO_IS_RGB(&info_) ? "rgba" : "yuva", info_.finfo->n_components);
  std::vector<int> numbers;
  if (list == "luma") return numbers;
  for (int number = 0; list == "all" && number < std::ssize(letters); ++number) numbers.push_back(number);
  if (list == "all") return numbers;
  std::string choices;
  for (const char letter : letters) choices += text(choices.empty() ? "" : ",", letter);
  for (const std::string& item : split_list(list)) {
    require(item.size() == 1 && letters.find(item) != std::string::npos, "components=", list, " names '", item,
            "', which ", info_.finfo->name, " does not have: use luma, all, or a list from ", choices);
    numbers.push_back(static_cast<int>(letters.find(item)));
  }
  return numbers;
}

Crop VideoFormat::crop_of(GstBuffer* buffer) const {
  const GstVideoMeta* meta = gst_buffer_get_video_meta(buffer);
  const GstVideoCropMeta* crop = gst_buffer_get_video_crop_meta(buffer);
  const GstVideoCropMeta area =
      crop != nullptr ? *crop
                      : GstVideoCropMeta{{}, 0, 0, static_cast<guint>(info_.width), static_cast<guint>(info_.height)};
  const guint64 width = std::min<guint>(meta != nullptr ? meta->width : info_.width, G_MAXINT);
  const guint64 height = std::min<guint>(meta != nullptr ? meta->height : info_.height, G_MAXINT);
  require_stream(meta == nullptr || meta->format == info_.finfo->format,
                 "a buffer's video meta has another format than its caps");
  require_stream(area.width > 0 && area.height > 0 && guint64{area.x} + area.width <= width &&
                     guint64{area.y} + area.height <= height,
                 "a buffer of ", width, " x ", height, " pixels does not hold its picture of ", area.width, " x ",
                 area.height, " at ", area.x, ", ", area.y);
  return {static_cast<int>(area.x), static_cast<int>(area.y), static_cast<int>(area.width),
          static_cast<int>(area.height)};
}

std::vector<Plane> VideoFormat::planes(GstBuffer* buffer) const {
  const Crop crop = crop_of(buffer);
  const Picture whole = picture(crop.width, crop.height);
  const Pixels source(info_, buffer);
  std::vector<Plane> planes(info_.finfo->n_planes);
  for (int number = 0; const Component& component : whole.components) {
    const int shrink = static_cast<int>(info_.finfo->w_sub[number]);
    require_stream(planes.size() > 1 || crop.x % (1 << shrink) == 0, "a crop at x=", crop.x,
                   " splits the pairs of pixels in ", info_.finfo->name);
    planes[component.plane] = source.part(component.plane, std::int64_t{crop.x >> shrink} * component.pixel_stride,
                                          crop.y >> info_.finfo->h_sub[number], plane_extent(whole, component.plane));
    ++number;
  }
  return planes;
}

std::shared_ptr<const Material> VideoFormat::material(GstBuffer* buffer, const Tiles& tiles) const {
  const GstVideoFormatInfo& format = *info_.finfo;
  const Crop crop = crop_of(buffer);
  const std::vector<int> used = !tiles.components.empty() ? tiles.components
                                : tiles.picture.rgb       ? std::vector{0, 1, 2}
                                                          : std::vector{0};
  const Pixels source(info_, buffer);
  std::vector<PictureMaterial::Part> parts;
  std::vector<Block> held;
  std::vector<const std::byte*> starts;
  for (const int number : used) {
    const Component& component = tiles.picture.components[number];
    const std::int64_t left = component.offset + std::int64_t{crop.x >> format.w_sub[number]} * component.pixel_stride;
    const int top = crop.y >> format.h_sub[number];
    const Transfer extent{
        .bytes = static_cast<std::size_t>(component.width - 1) * component.pixel_stride + bytes_in(word_),
        .rows = static_cast<std::size_t>(component.height)};
    const Plane plane = source.part(component.plane, left, top, extent);
    const std::byte* const first = held.emplace_back(plane.pixels).data.get();
    starts.push_back(first - top * plane.stride - left);
    // Components share an upload if they came out in one mapping.
    parts.push_back({number, static_cast<int>(std::ranges::find(starts, starts.back()) - starts.begin()), first,
                     first + (component.height - 1) * plane.stride + extent.bytes, plane.stride});
  }
  return std::make_shared<PictureMaterial>(std::move(parts), std::move(held));
}

}  // namespace spectral::gst
