#include "elements/video.h"

#include <algorithm>

namespace spectral::test {

Video::Video(std::mt19937& random, const std::string& format, int width, int height, int padding) {
  // GStreamer swaps U and V in the last pixel of an odd line of VYUY.
  if (format == "VYUY") width += width % 2;
  gst_video_info_set_format(&info_, gst_video_format_from_string(format.c_str()), width, height);
  gsize size = 0;
  for (guint plane = 0; padding > 0 && plane < info_.finfo->n_planes; ++plane) {
    info_.offset[plane] = size + padding;
    info_.stride[plane] += padding;
    info_.size = size = info_.offset[plane] + gsize{1} * info_.stride[plane] * height;
  }
  bytes_.resize(info_.size);
  std::ranges::generate(bytes_, std::ref(random));
  // Planar formats of 10 and 12 bits keep the high bits of their words clear.
  const GstVideoFormatInfo& kind = *info_.finfo;
  const bool has_spare_bits = kind.n_planes == 3 && kind.depth[0] > 8;
  for (std::size_t at = 1; has_spare_bits && at < bytes_.size(); at += 2) bytes_[at] >>= 16 - kind.depth[0];
}

std::string Video::caps() const {
  return text("video/x-raw, format=", info_.finfo->name, ", width=", info_.width, ", height=", info_.height,
              ", framerate=25/1");
}

Buffer Video::buffer(GstClockTime time) const {
  Buffer buffer = to_buffer(bytes_, time);
  GstVideoInfo info = info_;
  gst_buffer_add_video_meta_full(buffer.get(), GST_VIDEO_FRAME_FLAG_NONE, info.finfo->format, info.width, info.height,
                                 info.finfo->n_planes, info.offset, info.stride);
  return buffer;
}

std::vector<Image> Video::images_of(GstBuffer* buffer) const {
  const GstVideoFormatInfo& format = *info_.finfo;
  const bool is_wide = gst_video_format_get_info(format.unpack_format)->bits == 16;
  GstVideoInfo plain{};
  gst_video_info_set_format(&plain, format.format, info_.width, info_.height);
  GstVideoFrame frame{};
  EXPECT_TRUE(gst_video_frame_map(&frame, &plain, buffer, GST_MAP_READ));
  std::vector<Image> images;
  std::vector<std::uint16_t> line(4 * info_.width + 64);
  for (int component = 0; component < components(); ++component) {
    Image& image = images.emplace_back(
        Image{GST_VIDEO_INFO_COMP_WIDTH(&info_, component), GST_VIDEO_INFO_COMP_HEIGHT(&info_, component)});
    const guint bits = format.depth[component];
    for (int y = 0; y < image.height; ++y) {
      format.unpack_func(&format, GST_VIDEO_PACK_FLAG_NONE, line.data(), frame.data, frame.info.stride, 0,
                         y << format.h_sub[component], info_.width);
      for (int x = 0; x < image.width; ++x) {
        const int at = 4 * (x << format.w_sub[component]) + (component + 1) % 4;
        const int word = is_wide ? line[at] : reinterpret_cast<const std::uint8_t*>(line.data())[at] << 8;
        image.pixels.push_back((word >> (16 - bits)) / ((1 << bits) - 1.0));
      }
    }
  }
  gst_video_frame_unmap(&frame);
  return images;
}

Strings video_formats() {
  const Chain chain("cudatile2d", "video/x-raw, format=GRAY8, width=32, height=32, framerate=1/1");
  const gst::Caps caps(gst_pad_peer_query_caps(chain.harness()->srcpad, nullptr));
  const GValue* list =
      gst_structure_get_value(gst_caps_get_structure(caps.get(), gst_caps_get_size(caps.get()) - 1), "format");
  Strings names(gst_value_list_get_size(list));
  for (guint index = 0; std::string & name : names) name = g_value_get_string(gst_value_list_get_value(list, index++));
  return names;
}

}  // namespace spectral::test
