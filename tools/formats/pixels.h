// Pictures between FFmpeg's formats and those that the elements take.
#pragma once

#include "formats/ffmpeg.h"

namespace spectral::tool {

// What turns a stored picture upright. The flips follow the transposition.
struct Orientation {
  bool transposes = false;
  bool flips_x = false;
  bool flips_y = false;

  bool operator==(const Orientation&) const = default;
};

const AVPixFmtDescriptor& descriptor_of(int format);
bool has_alpha(int format);
bool is_rgb(int format);
bool is_gray(int format);
inline int depth_of(int format) { return descriptor_of(format).comp[0].depth; }

// Of `formats`, which ends in AV_PIX_FMT_NONE, the one that loses least of `format`.
AVPixelFormat nearest_format(const AVPixelFormat* formats, AVPixelFormat format);
// Likewise of those that the elements take.
AVPixelFormat carried_format(AVPixelFormat format, const Orientation& orientation);
AVPixelFormat to_ffmpeg(GstVideoFormat format);

// With a palette or a format for full range replaced by a plain one, and with its colour range made explicit.
Frame plain(Frame picture);
// The pixels of RGB or gray stay exact in any format that holds them. YUV that is made here has `range`.
Frame converted(Frame picture, AVPixelFormat format, AVColorRange range = AVCOL_RANGE_MPEG);
Frame upright(Frame picture, const Orientation& orientation);

// These take pictures in a carried format.
GstVideoInfo video_info_of(const AVFrame& picture);
Buffer to_buffer(const AVFrame& picture, const GstVideoInfo& info);
// With the colours and the profile of the origin, if it is that's own picture.
Frame to_frame(GstSample* picture, const Encoding& encoding);

}  // namespace spectral::tool
