#pragma once

#include "formats/pixels.h"

namespace spectral::tool {

// Turns the decoded pictures of one input into buffers of one format, upright.
class PictureCarrier {
 public:
  // Describes the input by its first picture. `pictures` says whether they are stills, and has an origin.
  PictureCarrier(Frame first, const Orientation& orientation, AVRational rate, const Reading& reading,
                 PicturesInfo& pictures);

  // Null after it has been taken.
  Buffer take_first(double seconds) { return first_ ? buffer_of(*std::exchange(first_, nullptr), seconds) : nullptr; }
  bool has_first() const { return first_ != nullptr; }
  Buffer carry(Frame picture, double seconds) const { return buffer_of(*carried(plain(std::move(picture))), seconds); }
  // Of a picture, in seconds. 0 if there is no rate.
  double period() const { return video_.fps_n > 0 ? 1.0 * video_.fps_d / video_.fps_n : 0; }

 private:
  Frame carried(Frame picture) const;
  Buffer buffer_of(const AVFrame& picture, double seconds) const;

  Orientation orientation_;
  bool fills_range_;
  AVPixelFormat format_;
  AVColorRange range_ = AVCOL_RANGE_UNSPECIFIED;
  GstVideoInfo video_{};
  Frame first_;
};

// By libtiff. Its pages are a sequence. Null for any other file.
std::unique_ptr<Reader> open_tiff(const std::string& name, const Reading& reading);

}  // namespace spectral::tool
