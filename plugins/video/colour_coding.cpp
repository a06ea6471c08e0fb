#include "video/colour_coding.h"

namespace spectral::gst {

ColourCoding colour_coding(const GstVideoInfo& info) {
  int zeros[GST_VIDEO_MAX_COMPONENTS] = {};
  int scales[GST_VIDEO_MAX_COMPONENTS] = {};
  gst_video_color_range_offsets(info.colorimetry.range, info.finfo, zeros, scales);
  double red = 0.299;
  double blue = 0.114;
  const bool is_rgb = GST_VIDEO_INFO_IS_RGB(&info);
  const bool is_gray = GST_VIDEO_INFO_IS_GRAY(&info);
  if (double r = 0, b = 0; gst_video_color_matrix_get_Kr_Kb(info.colorimetry.matrix, &r, &b) != FALSE)
    red = r, blue = b;
  const double green = 1 - red - blue;
  const double from_yuv[3][3] = {
      {1, 0, 2 * (1 - red)}, {1, -2 * blue * (1 - blue) / green, -2 * red * (1 - red) / green}, {1, 2 * (1 - blue), 0}};
  ColourCoding coding;
  for (int part = 0; part < 3; ++part) {
    for (int component = 0; component < (is_gray ? 1 : 3); ++component) {
      const double weight =
          255 * (is_rgb ? (part == component ? 1 : 0) : from_yuv[part][component]) / scales[component];
      coding.matrix[part][component] = static_cast<float>(weight);
      coding.matrix[part][3] -= static_cast<float>(weight * zeros[component]);
    }
  }
  coding.subsampling = {1 / static_cast<float>(1 << info.finfo->w_sub[1]),
                        1 / static_cast<float>(1 << info.finfo->h_sub[1])};
  const auto first = [&](float samples, int cosited) {
    return (info.chroma_site & cosited) != 0 ? 0 : (samples - 1) / 2;
  };
  coding.siting = {first(coding.subsampling.re, GST_VIDEO_CHROMA_SITE_H_COSITED),
                   first(coding.subsampling.im, GST_VIDEO_CHROMA_SITE_V_COSITED)};
  return coding;
}

}  // namespace spectral::gst
