#include "video/video_format.h"

#include <array>

#include "common/handles.h"
#include "video/cuda_memory.h"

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

int VideoFormat::word_bytes() const { return word_ == PixelWord::u8 ? 1 : word_ == PixelWord::u32 ? 4 : 2; }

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

}  // namespace spectral::gst
