#include "formats/pixels.h"

#include <algorithm>

namespace spectral::tool {
namespace {

struct Twin {
  AVPixelFormat ffmpeg;
  GstVideoFormat gstreamer;
};

constexpr Twin kTwins[] = {{AV_PIX_FMT_GRAY8, GST_VIDEO_FORMAT_GRAY8},
                           {AV_PIX_FMT_GRAY16LE, GST_VIDEO_FORMAT_GRAY16_LE},
                           {AV_PIX_FMT_RGB24, GST_VIDEO_FORMAT_RGB},
                           {AV_PIX_FMT_RGBA, GST_VIDEO_FORMAT_RGBA},
                           {AV_PIX_FMT_RGBA64LE, GST_VIDEO_FORMAT_RGBA64_LE},
                           {AV_PIX_FMT_BGR0, GST_VIDEO_FORMAT_BGRx},
                           {AV_PIX_FMT_YUV420P, GST_VIDEO_FORMAT_I420},
                           {AV_PIX_FMT_YUV422P, GST_VIDEO_FORMAT_Y42B},
                           {AV_PIX_FMT_YUV444P, GST_VIDEO_FORMAT_Y444},
                           {AV_PIX_FMT_YUV411P, GST_VIDEO_FORMAT_Y41B},
                           {AV_PIX_FMT_YUVA420P, GST_VIDEO_FORMAT_A420},
                           {AV_PIX_FMT_YUV420P10LE, GST_VIDEO_FORMAT_I420_10LE},
                           {AV_PIX_FMT_YUV422P10LE, GST_VIDEO_FORMAT_I422_10LE},
                           {AV_PIX_FMT_YUV444P10LE, GST_VIDEO_FORMAT_Y444_10LE},
                           {AV_PIX_FMT_YUV420P12LE, GST_VIDEO_FORMAT_I420_12LE},
                           {AV_PIX_FMT_YUV422P12LE, GST_VIDEO_FORMAT_I422_12LE},
                           {AV_PIX_FMT_YUV444P12LE, GST_VIDEO_FORMAT_Y444_12LE},
                           {AV_PIX_FMT_YUV444P16LE, GST_VIDEO_FORMAT_Y444_16LE},
                           {AV_PIX_FMT_NV12, GST_VIDEO_FORMAT_NV12},
                           {AV_PIX_FMT_P010LE, GST_VIDEO_FORMAT_P010_10LE},
                           {AV_PIX_FMT_YUYV422, GST_VIDEO_FORMAT_YUY2}};

bool is_yuv(int format) { return !is_rgb(format) && !is_gray(format); }

// With the properties of `like`, and all bits clear.
Frame blank_frame(const AVFrame& like, AVPixelFormat format, bool transposes = false) {
  Frame frame(av_frame_alloc());
  av_frame_copy_props(frame.get(), &like);
  frame->format = format;
  frame->width = transposes ? like.height : like.width;
  frame->height = transposes ? like.width : like.height;
  checked(av_frame_get_buffer(frame.get(), 0), "a picture is too large");
  for (const AVBufferRef* plane : frame->buf) {
    if (plane != nullptr) std::memset(plane->data, 0, plane->size);
  }
  return frame;
}

// For formats of equal depth and subsampling. Gray becomes each of the colours, and the first colour becomes gray.
Frame rearranged(const AVFrame& from, AVPixelFormat format, const Orientation& orientation = {}) {
  Frame to = blank_frame(from, format, orientation.transposes);
  const AVPixFmtDescriptor& old = descriptor_of(from.format);
  const AVPixFmtDescriptor& own = descriptor_of(format);
  for (int component = 0; component < own.nb_components; ++component) {
    const bool is_alpha = has_alpha(format) && component == own.nb_components - 1;
    const int width = AV_CEIL_RSHIFT(from.width, component == 0 || is_alpha ? 0 : old.log2_chroma_w);
    const int height = AV_CEIL_RSHIFT(from.height, component == 0 || is_alpha ? 0 : old.log2_chroma_h);
    std::vector<std::uint16_t> plane(std::size_t{1} * width * height, (1 << depth_of(format)) - 1);
    for (std::size_t y = 0; y < 1U * height && (!is_alpha || has_alpha(from.format)); ++y) {
      av_read_image_line2(&plane[y * width], const_cast<const std::uint8_t**>(from.data), from.linesize, &old, 0,
                          static_cast<int>(y),
                          is_alpha               ? old.nb_components - 1
                          : is_gray(from.format) ? 0
                                                 : component,
                          width, 0, 2);
    }
    std::vector<std::uint16_t> line(orientation.transposes ? height : width);
    const std::size_t lines = plane.size() / line.size();
    for (std::size_t y = 0; y < lines; ++y) {
      const std::size_t old_y = orientation.flips_y ? lines - 1 - y : y;
      for (std::size_t x = 0; x < line.size(); ++x) {
        const std::size_t old_x = orientation.flips_x ? line.size() - 1 - x : x;
        line[x] = plane[orientation.transposes ? old_x * width + old_y : old_y * width + old_x];
      }
      av_write_image_line2(line.data(), to->data, to->linesize, &own, 0, static_cast<int>(y), component,
                           static_cast<int>(line.size()), 2);
    }
  }
  return to;
}

// An untagged picture is taken as players take it.
AVColorSpace matrix_of(const AVFrame& picture) {
  if (picture.colorspace != AVCOL_SPC_UNSPECIFIED && picture.colorspace != AVCOL_SPC_RGB) return picture.colorspace;
  return picture.height > 576 ? AVCOL_SPC_BT709 : AVCOL_SPC_SMPTE170M;
}

Frame rescaled(const AVFrame& from, AVPixelFormat format, AVColorRange range) {
  Frame to = blank_frame(from, format);
  if (!is_yuv(format) || !is_yuv(from.format)) {
    to->colorspace = is_yuv(format) ? matrix_of(from) : is_rgb(format) ? AVCOL_SPC_RGB : AVCOL_SPC_UNSPECIFIED;
  }
  to->color_range = is_yuv(format) ? range : AVCOL_RANGE_JPEG;
  const Owned<SwsContext, sws_freeContext> scaler(sws_alloc_context());
  const std::pair<const char*, int> settings[] = {
      {"srcw", from.width},
      {"srch", from.height},
      {"src_format", from.format},
      {"src_range", from.color_range == AVCOL_RANGE_JPEG},
      {"dstw", from.width},
      {"dsth", from.height},
      {"dst_format", format},
      {"dst_range", to->color_range == AVCOL_RANGE_JPEG},
      {"sws_flags", SWS_BICUBIC | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INT | SWS_FULL_CHR_H_INP}};
  for (const auto& [name, value] : settings) av_opt_set_int(scaler.get(), name, value, 0);
  checked(sws_init_context(scaler.get(), nullptr, nullptr), "its pixels cannot be converted");
  const int* const matrix = sws_getCoefficients(matrix_of(from));
  sws_setColorspaceDetails(scaler.get(), matrix, int{from.color_range == AVCOL_RANGE_JPEG}, matrix,
                           int{to->color_range == AVCOL_RANGE_JPEG}, 0, 1 << 16, 1 << 16);
  checked(sws_scale(scaler.get(), from.data, from.linesize, 0, from.height, to->data, to->linesize),
          "its pixels cannot be converted");
  return to;
}

// In the least format that holds the colours in use.
Frame without_palette(const AVFrame& picture) {
  bool has_colour = false;
  bool is_opaque = true;
  for (std::ptrdiff_t y = 0; y < picture.height; ++y) {
    for (const std::uint8_t index : std::span(picture.data[0] + y * picture.linesize[0], picture.width)) {
      const std::uint32_t argb = reinterpret_cast<const std::uint32_t*>(picture.data[1])[index];
      has_colour = has_colour || ((argb ^ argb >> 8) & 0xffff) != 0;
      is_opaque = is_opaque && argb >> 24 == 0xff;
    }
  }
  return rearranged(*rescaled(picture, AV_PIX_FMT_RGBA, AVCOL_RANGE_JPEG), !is_opaque   ? AV_PIX_FMT_RGBA
                                                                           : has_colour ? AV_PIX_FMT_RGB24
                                                                                        : AV_PIX_FMT_GRAY8);
}

// Refers to the memory of `pixels`.
Frame view_of(const GstVideoFrame& pixels) {
  Frame view(av_frame_alloc());
  view->format = to_ffmpeg(GST_VIDEO_FRAME_FORMAT(&pixels));
  view->width = pixels.info.width;
  view->height = pixels.info.height;
  for (guint plane = 0; plane < GST_VIDEO_FRAME_N_PLANES(&pixels); ++plane) {
    view->data[plane] = static_cast<std::uint8_t*>(pixels.data[plane]);
    view->linesize[plane] = pixels.info.stride[plane];
  }
  return view;
}

// For a format that only GStreamer knows, as from a camera.
Sample as_rgb(GstSample* picture) {
  const Caps caps(gst_caps_from_string("video/x-raw, format=RGB"));
  Sample sample(gst_video_convert_sample(picture, caps.get(), GST_CLOCK_TIME_NONE, nullptr));
  require_stream(sample != nullptr, "its pixels cannot be converted");
  return sample;
}

}  // namespace

const AVPixFmtDescriptor& descriptor_of(int format) { return *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(format)); }
bool has_alpha(int format) { return (descriptor_of(format).flags & AV_PIX_FMT_FLAG_ALPHA) != 0; }
bool is_rgb(int format) { return (descriptor_of(format).flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL)) != 0; }
bool is_gray(int format) { return !is_rgb(format) && descriptor_of(format).nb_components <= 2; }

AVPixelFormat nearest_format(const AVPixelFormat* formats, AVPixelFormat format) {
  return avcodec_find_best_pix_fmt_of_list(formats, format, int{has_alpha(format)}, nullptr);
}

AVPixelFormat carried_format(AVPixelFormat format, const Orientation& orientation) {
  if (!is_yuv(format)) {
    const bool is_deep = depth_of(format) > 8;
    if (is_gray(format) && !has_alpha(format)) return is_deep ? AV_PIX_FMT_GRAY16LE : AV_PIX_FMT_GRAY8;
    return is_deep ? AV_PIX_FMT_RGBA64LE : has_alpha(format) ? AV_PIX_FMT_RGBA : AV_PIX_FMT_RGB24;
  }
  std::vector<AVPixelFormat> formats;
  for (const Twin& twin : kTwins) {
    const AVPixFmtDescriptor& own = descriptor_of(twin.ffmpeg);
    if ((!orientation.transposes || own.log2_chroma_w == own.log2_chroma_h) &&
        has_alpha(twin.ffmpeg) == has_alpha(format))
      formats.push_back(twin.ffmpeg);
  }
  formats.push_back(AV_PIX_FMT_NONE);
  return nearest_format(formats.data(), format);
}

AVPixelFormat to_ffmpeg(GstVideoFormat format) {
  const auto* const twin = std::ranges::find(kTwins, format, &Twin::gstreamer);
  return twin != std::end(kTwins) ? twin->ffmpeg : AV_PIX_FMT_NONE;
}

Frame plain(Frame picture) {
  require_stream((descriptor_of(picture->format).flags & AV_PIX_FMT_FLAG_FLOAT) == 0,
                 "its pixels are floats: save it with 16-bit integers");
  if (picture->format == AV_PIX_FMT_PAL8) return without_palette(*picture);
  std::string name = descriptor_of(picture->format).name;
  const bool is_full = name.starts_with("yuvj");
  if (is_full) picture->format = av_get_pix_fmt(name.erase(3, 1).c_str());
  if (is_full || picture->color_range == AVCOL_RANGE_UNSPECIFIED)
    picture->color_range = is_full || !is_yuv(picture->format) ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
  return picture;
}

Frame converted(Frame picture, AVPixelFormat format, AVColorRange range) {
  const int old = picture->format;
  if (old == format && (!is_yuv(format) || picture->color_range == range)) return picture;
  // Gray with alpha travels as RGBA, so its colours are equal when it is turned back.
  const bool keeps_values = is_rgb(format) || is_gray(old) || has_alpha(format);
  const bool is_mosaic = (descriptor_of(old).flags & AV_PIX_FMT_FLAG_BAYER) != 0;
  if (!is_yuv(old) && !is_yuv(format) && depth_of(old) == depth_of(format) && keeps_values && !is_mosaic)
    return rearranged(*picture, format);
  return rescaled(*picture, format, range);
}

Frame upright(Frame picture, const Orientation& orientation) {
  if (orientation == Orientation{}) return picture;
  picture = rearranged(*picture, static_cast<AVPixelFormat>(picture->format), orientation);
  if (orientation.transposes && picture->sample_aspect_ratio.num > 0)
    picture->sample_aspect_ratio = av_inv_q(picture->sample_aspect_ratio);
  return picture;
}

GstVideoInfo video_info_of(const AVFrame& picture) {
  GstVideoInfo info{};
  const GstVideoFormat format = std::ranges::find(kTwins, picture.format, &Twin::ffmpeg)->gstreamer;
  require_stream(gst_video_info_set_format(&info, format, picture.width, picture.height) != FALSE,
                 "a picture is too large");
  if (picture.sample_aspect_ratio.num > 0) {
    info.par_n = picture.sample_aspect_ratio.num;
    info.par_d = picture.sample_aspect_ratio.den;
  }
  if (!is_yuv(picture.format)) return info;
  GstVideoColorimetry& colours = info.colorimetry;
  colours.range = picture.color_range == AVCOL_RANGE_JPEG ? GST_VIDEO_COLOR_RANGE_0_255 : GST_VIDEO_COLOR_RANGE_16_235;
  if (const auto matrix = gst_video_color_matrix_from_iso(matrix_of(picture))) colours.matrix = matrix;
  if (const auto transfer = gst_video_transfer_function_from_iso(picture.color_trc)) colours.transfer = transfer;
  const auto primaries = gst_video_color_primaries_from_iso(picture.color_primaries);
  colours.primaries = primaries != GST_VIDEO_COLOR_PRIMARIES_UNKNOWN ? primaries : GST_VIDEO_COLOR_PRIMARIES_BT709;
  return info;
}

Buffer to_buffer(const AVFrame& picture, const GstVideoInfo& info) {
  Buffer buffer(gst_buffer_new_allocate(nullptr, info.size, nullptr));
  GstVideoFrame pixels{};
  require_stream(gst_video_frame_map(&pixels, &info, buffer.get(), GST_MAP_WRITE) != FALSE, "a picture is too large");
  av_frame_copy(view_of(pixels).get(), &picture);
  gst_video_frame_unmap(&pixels);
  return buffer;
}

Frame to_frame(GstSample* picture, const Encoding& encoding) {
  GstVideoInfo info{};
  gst_video_info_from_caps(&info, gst_sample_get_caps(picture));
  if (to_ffmpeg(GST_VIDEO_INFO_FORMAT(&info)) == AV_PIX_FMT_NONE) return to_frame(as_rgb(picture).get(), encoding);
  GstVideoFrame pixels{};
  require_stream(gst_video_frame_map(&pixels, &info, gst_sample_get_buffer(picture), GST_MAP_READ) != FALSE,
                 "a picture cannot be mapped");
  Frame frame(av_frame_clone(view_of(pixels).get()));
  gst_video_frame_unmap(&pixels);
  require_stream(frame != nullptr, "a picture is too large");
  frame->color_range = info.colorimetry.range == GST_VIDEO_COLOR_RANGE_16_235 ? AVCOL_RANGE_MPEG : AVCOL_RANGE_JPEG;
  frame->colorspace = static_cast<AVColorSpace>(gst_video_color_matrix_to_iso(info.colorimetry.matrix));
  if (encoding.origin) {
    const AVFrame& first = *encoding.origin->properties;
    if (!encoding.is_drawn) av_frame_copy_props(frame.get(), &first);
    frame->color_primaries = first.color_primaries;
    frame->color_trc = first.color_trc;
  }
  frame->sample_aspect_ratio = {info.par_n, info.par_d};
  frame->pict_type = AV_PICTURE_TYPE_NONE;
  return frame;
}

}  // namespace spectral::tool
