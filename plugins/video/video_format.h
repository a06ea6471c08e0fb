// Raw video caps and buffers, as libspectral takes them.
#pragma once

#include <gst/video/video.h>
#include <spectral/recipe.h>

#include <string>
#include <vector>

#include "common/work.h"

namespace spectral::gst {

std::string video_caps();

struct Crop {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;

  bool operator==(const Crop&) const = default;
};

struct Plane {
  Block pixels;
  std::int64_t stride = 0;
};

class VideoFormat {
 public:
  explicit VideoFormat(const GstCaps* caps);

  const GstVideoInfo& info() const { return info_; }
  Picture picture(int width, int height) const;

  // The numbers of the components in `list`, or none for luma.
  std::vector<int> components(const std::string& list) const;

  // The part of `buffer` that counts: its crop meta's, or else all that the caps describe.
  Crop crop_of(GstBuffer* buffer) const;
  // The components of `buffer` that `tiles` reads. This keeps the buffer mapped, where it lies.
  std::shared_ptr<const Material> material(GstBuffer* buffer, const Tiles& tiles) const;

  // Each whole plane of what counts of `buffer`, likewise.
  std::vector<Plane> planes(GstBuffer* buffer) const;

 private:
  GstVideoInfo info_{};
  PixelWord word_ = PixelWord::u8;
};

}  // namespace spectral::gst
