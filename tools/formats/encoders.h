// What the encoders of pictures and of video share.
#pragma once

#include "formats/pixels.h"

namespace spectral::tool {

// They end in AV_PIX_FMT_NONE. Null if any will do.
inline const AVPixelFormat* formats_of(const AVCodec& encoder) {
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(61, 13, 100)
  const void* formats = nullptr;
  avcodec_get_supported_config(nullptr, &encoder, AV_CODEC_CONFIG_PIX_FORMAT, 0, &formats, nullptr);
  return static_cast<const AVPixelFormat*>(formats);
#else
  return encoder.pix_fmts;
#endif
}

// The format that the file had, or that a drawing needs.
inline AVPixelFormat format_to_keep(const AVFrame& picture, const Encoding& encoding) {
  if (encoding.is_drawn) return AV_PIX_FMT_RGB24;
  return encoding.origin ? encoding.origin->stored : static_cast<AVPixelFormat>(picture.format);
}

inline void warn_of_loss(AVPixelFormat kept, AVPixelFormat written, const Encoding& encoding, const char* better) {
  if (has_alpha(kept) && !has_alpha(written)) encoding.warn(text("its alpha is lost: ", better, " keeps it"));
  if (depth_of(kept) > depth_of(written))
    encoding.warn(text("its ", depth_of(kept), " bits become ", depth_of(written), ": ", better, " keeps them"));
}

// Not yet opened.
inline Codec encoder_for(const AVCodec& encoder, const AVFrame& picture) {
  Codec codec(avcodec_alloc_context3(&encoder));
  codec->width = picture.width;
  codec->height = picture.height;
  codec->pix_fmt = static_cast<AVPixelFormat>(picture.format);
  codec->sample_aspect_ratio = picture.sample_aspect_ratio;
  codec->color_range = picture.color_range;
  codec->colorspace = picture.colorspace;
  codec->color_primaries = picture.color_primaries;
  codec->color_trc = picture.color_trc;
  codec->chroma_sample_location = picture.chroma_location;
  codec->time_base = {1, 90000};
  return codec;
}

}  // namespace spectral::tool
