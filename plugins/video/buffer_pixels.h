// Finds a picture in upstream's buffer, by its caps and metas, and checks that the buffer holds it.
#pragma once

#include <vector>

#include "stream/pictures.h"
#include "video/video_format.h"

namespace spectral::gst {

struct Crop {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;
};

// The part of `buffer` that counts: its crop meta's, or else all that the caps describe.
Crop crop_of(const VideoFormat& format, GstBuffer* buffer);

// The components of `buffer` that `tiles` reads. This keeps the buffer mapped, where it lies.
PictureBlocks components_of(const VideoFormat& format, GstBuffer* buffer, const Tiles& tiles);

// Each whole plane of what counts of `buffer`, likewise.
std::vector<Plane> planes_of(const VideoFormat& format, GstBuffer* buffer);

PictureArrangement arrangement_of(const GstVideoInfo& info);

}  // namespace spectral::gst
