// Random pictures in any of GStreamer's formats, with their values as GStreamer's own unpacking reads them.
#pragma once

#include <gst/video/video.h>

#include "elements/chain.h"
#include "elements/launch.h"
#include "support/checks.h"

namespace spectral::test {

class Video {
 public:
  // With `padding`, lines are longer and planes further apart than the caps imply, and a video meta says so.
  Video(std::mt19937& random, const std::string& format, int width, int height, int padding = 0);

  std::string caps() const;
  bool is_rgb() const { return GST_VIDEO_INFO_IS_RGB(&info_); }
  int components() const { return static_cast<int>(info_.finfo->n_components); }
  Buffer buffer(GstClockTime time = 0) const;
  std::vector<Image> images() const { return images_of(buffer().get()); }
  // Of any buffer with these caps.
  std::vector<Image> images_of(GstBuffer* buffer) const;

 private:
  GstVideoInfo info_{};
  Bytes bytes_;
};

// Every format that cudatile2d offers to take.
Strings video_formats();

}  // namespace spectral::test
