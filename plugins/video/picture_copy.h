// Pictures of our own, arranged as their caps imply.
#pragma once

#include "common/work.h"
#include "video/video_format.h"

namespace spectral::gst {

// The pixels of plane `plane`: their bytes in a line and their lines, with no addresses.
Transfer plane_extent(const Picture& picture, int plane);
// Whether there are bytes between them.
bool has_padding(const GstVideoInfo& info, const Picture& picture);

PictureView view_of(const std::byte* data, const GstVideoInfo& info, const Picture& picture);
std::shared_ptr<const Material> material_of(const Block& pixels, const GstVideoInfo& info, const Picture& picture);

class PictureCopier {
 public:
  // What counts of `buffer`, arranged by `info`. It stays on its GPU, or else goes to `gpu` if that is set.
  Block copy(const VideoFormat& format, GstBuffer* buffer, const GstVideoInfo& info, std::shared_ptr<Gpu> gpu);

 private:
  std::shared_ptr<Gpu> gpu_;
  BlockPool pool_;
};

}  // namespace spectral::gst
