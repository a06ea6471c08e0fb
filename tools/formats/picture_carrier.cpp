#include "formats/picture_carrier.h"

#include <algorithm>
#include <bit>

namespace spectral::tool {
namespace {

// Calls `visit` with each 16-bit word of gray or of a colour.
template <class Visit>
void each_colour_word(const AVFrame& picture, const Visit& visit) {
  if (picture.format != AV_PIX_FMT_GRAY16LE && picture.format != AV_PIX_FMT_RGBA64LE) return;
  const int words = descriptor_of(picture.format).nb_components;
  for (std::ptrdiff_t y = 0; y < picture.height; ++y) {
    auto* const line = reinterpret_cast<std::uint16_t*>(picture.data[0] + y * picture.linesize[0]);
    for (int at = 0; at < picture.width * words; ++at) {
      if (at % words != 3) visit(line[at]);
    }
  }
}

// Cameras put 8, 10, 12 or 14 bits into 16.
int unused_bits(const AVFrame& picture) {
  std::uint16_t all = 0;
  each_colour_word(picture, [&](std::uint16_t word) { all |= word; });
  return all == 0 ? 0 : std::min(std::countl_zero(all) / 2 * 2, 8);
}

// Other side data is the first picture's own, or is an orientation that no longer holds.
void keep_properties(const AVFrame& picture, AVFrame& properties) {
  av_frame_copy_props(&properties, &picture);
  for (int index = properties.nb_side_data - 1; index >= 0; index = std::min(index, properties.nb_side_data) - 1) {
    const AVFrameSideDataType type = properties.side_data[index]->type;
    if (type != AV_FRAME_DATA_ICC_PROFILE && type != AV_FRAME_DATA_MASTERING_DISPLAY_METADATA &&
        type != AV_FRAME_DATA_CONTENT_LIGHT_LEVEL) {
      av_frame_remove_side_data(&properties, type);
    }
  }
}

}  // namespace

PictureCarrier::PictureCarrier(Frame first, const Orientation& orientation, AVRational rate, const Reading& reading,
                               PicturesInfo& pictures)
    : orientation_(orientation),
      fills_range_(reading.fills_range && pictures.is_still),
      format_(to_ffmpeg(reading.pixel_format)) {
  first = plain(std::move(first));
  pictures.origin->stored = static_cast<AVPixelFormat>(first->format);
  const AVPixelFormat stored = pictures.origin->stored;
  const AVPixelFormat rgb = depth_of(stored) > 8 ? AV_PIX_FMT_RGBA64LE
                            : has_alpha(stored)  ? AV_PIX_FMT_RGBA
                                                 : AV_PIX_FMT_RGB24;
  if (format_ == AV_PIX_FMT_NONE)
    format_ = reading.as_rgb && !is_gray(stored) ? rgb : carried_format(stored, orientation);
  pictures.is_gray_as_rgb = is_gray(stored) && is_rgb(format_);
  range_ = first->color_range;
  first_ = carried(std::move(first));
  if (pictures.is_still) pictures.unused_bits = unused_bits(*first_);
  keep_properties(*first_, *pictures.origin->properties);
  video_ = video_info_of(*first_);
  if (rate.num > 0) std::tie(video_.fps_n, video_.fps_d) = std::pair(rate.num, rate.den);
  pictures.video = video_;
  pictures.caps = Caps(gst_video_info_to_caps(&video_));
}

Frame PictureCarrier::carried(Frame picture) const {
  picture = upright(converted(std::move(picture), format_, range_), orientation_);
  if (const int shift = fills_range_ ? unused_bits(*picture) : 0; shift > 0) {
    checked(av_frame_make_writable(picture.get()), "a picture is too large");
    each_colour_word(*picture, [&](std::uint16_t& word) { word <<= shift; });
  }
  return picture;
}

Buffer PictureCarrier::buffer_of(const AVFrame& picture, double seconds) const {
  require_stream(picture.width == video_.width && picture.height == video_.height, "its size changes from ",
                 video_.width, " x ", video_.height, " to ", picture.width, " x ", picture.height, " at ", seconds,
                 " s: split it there");
  Buffer buffer = to_buffer(picture, video_);
  buffer->pts = to_clock_time(seconds);
  buffer->duration = to_clock_time(period());
  return buffer;
}

}  // namespace spectral::tool
