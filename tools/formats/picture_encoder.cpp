#include <cstdio>
// After stdio, which it needs.
#include <jpeglib.h>

#include "formats/encoders.h"

namespace spectral::tool {
namespace {

constexpr int kJpegQuality = 95;

// By libjpeg, as FFmpeg would give a gray picture three channels.
std::string encode_jpeg(const AVFrame& picture) {
  require_stream(std::max(picture.width, picture.height) <= JPEG_MAX_DIMENSION, "a JPEG has at most ",
                 JPEG_MAX_DIMENSION, " pixels a side");
  jpeg_error_mgr errors{};
  jpeg_compress_struct jpeg{.err = jpeg_std_error(&errors)};
  jpeg_create_compress(&jpeg);
  unsigned char* bytes = nullptr;
  unsigned long size = 0;
  jpeg_mem_dest(&jpeg, &bytes, &size);
  jpeg.image_width = picture.width;
  jpeg.image_height = picture.height;
  jpeg.input_components = descriptor_of(picture.format).nb_components;
  jpeg.in_color_space = is_gray(picture.format) ? JCS_GRAYSCALE : JCS_RGB;
  jpeg_set_defaults(&jpeg);
  jpeg_set_quality(&jpeg, kJpegQuality, TRUE);
  jpeg.comp_info[0].h_samp_factor = jpeg.comp_info[0].v_samp_factor = 1;
  jpeg_start_compress(&jpeg, TRUE);
  const AVFrameSideData* const profile = av_frame_get_side_data(&picture, AV_FRAME_DATA_ICC_PROFILE);
  if (profile != nullptr && profile->size > 0) jpeg_write_icc_profile(&jpeg, profile->data, profile->size);
  for (JSAMPROW line = picture.data[0]; jpeg.next_scanline < jpeg.image_height; line += picture.linesize[0])
    jpeg_write_scanlines(&jpeg, &line, 1);
  jpeg_finish_compress(&jpeg);
  jpeg_destroy_compress(&jpeg);
  return {Owned<char, std::free>(reinterpret_cast<char*>(bytes)).get(), size};
}

}  // namespace

std::string encode_picture(GstSample* picture, const Encoding& encoding) {
  Frame frame = to_frame(picture, encoding);
  const AVPixelFormat kept = format_to_keep(*frame, encoding);
  if (encoding.format == "jpg") {
    const AVPixelFormat format = is_gray(kept) ? AV_PIX_FMT_GRAY8 : AV_PIX_FMT_RGB24;
    warn_of_loss(kept, format, encoding, ".png");
    return encode_jpeg(*converted(std::move(frame), format));
  }
  // Both take gray and RGB of 8 and 16 bits, with or without alpha. Few programs read a TIFF of YUV.
  const AVCodec* const encoder = avcodec_find_encoder(encoding.format == "png" ? AV_CODEC_ID_PNG : AV_CODEC_ID_TIFF);
  require_stream(encoder != nullptr, "FFmpeg has no encoder for it");
  const bool is_deep = depth_of(kept) > 8;
  const std::string channels = is_gray(kept) ? (has_alpha(kept) ? "ya" : "gray") : has_alpha(kept) ? "rgba" : "rgb";
  const int bits = (is_deep ? 16 : 8) * (is_gray(kept) ? 1 : static_cast<int>(channels.size()));
  const std::string name = !is_deep && channels == "rgba" ? channels : text(channels, bits);
  frame = converted(std::move(frame), nearest_format(formats_of(*encoder), av_get_pix_fmt(name.c_str())));
  const Codec codec = encoder_for(*encoder, *frame);
  av_opt_set(codec->priv_data, "pred", "mixed", 0);
  av_opt_set(codec->priv_data, "compression_algo", "deflate", 0);
  const Packet packet(av_packet_alloc());
  checked(avcodec_open2(codec.get(), encoder, nullptr), "it cannot be encoded");
  checked(avcodec_send_frame(codec.get(), frame.get()), "it cannot be encoded");
  avcodec_send_frame(codec.get(), nullptr);
  checked(avcodec_receive_packet(codec.get(), packet.get()), "it cannot be encoded");
  return {reinterpret_cast<const char*>(packet->data), static_cast<std::size_t>(packet->size)};
}

}  // namespace spectral::tool
