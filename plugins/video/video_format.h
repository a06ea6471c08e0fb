// Raw video caps, as libspectral takes them.
#pragma once

#include <gst/video/video.h>
#include <spectral/recipe.h>

#include <string>

namespace spectral::gst {

std::string video_caps();

class VideoFormat {
 public:
  explicit VideoFormat(const GstCaps* caps);

  const GstVideoInfo& info() const { return info_; }
  int word_bytes() const;
  Picture picture(int width, int height) const;

 private:
  GstVideoInfo info_{};
  PixelWord word_ = PixelWord::u8;
};

}  // namespace spectral::gst
