#include <cairo.h>

#include "output/writers.h"

namespace spectral::tool {
namespace {

// Cairo has drawn it, so a chart need not wait for FFmpeg to load.
std::string drawing_as_png(GstSample* picture) {
  GstVideoInfo info{};
  gst_video_info_from_caps(&info, gst_sample_get_caps(picture));
  const Mapping pixels(gst_sample_get_buffer(picture));
  const Owned<cairo_surface_t, cairo_surface_destroy> surface(
      cairo_image_surface_create_for_data(reinterpret_cast<unsigned char*>(pixels.writable()), CAIRO_FORMAT_RGB24,
                                          info.width, info.height, info.stride[0]));
  const auto append = [](void* to, const unsigned char* bytes, unsigned count) {
    static_cast<std::string*>(to)->append(bytes, bytes + count);
    return CAIRO_STATUS_SUCCESS;
  };
  std::string file;
  const cairo_status_t status = cairo_surface_write_to_png_stream(surface.get(), append, &file);
  require_stream(status == CAIRO_STATUS_SUCCESS, cairo_status_to_string(status));
  return file;
}

class PictureWriter final : public Writer {
 public:
  PictureWriter(Output& output, Encoding encoding) : output_(output), encoding_(std::move(encoding)) {}

  void take(GstSample* picture) override {
    ++count_;
    naming_output([&] {
      if (output_.target().numbering) return output_.add_numbered(encoded(picture));
      if (output_.target().is_still()) return last_.reset(gst_sample_copy(picture));
      if (!video_) video_ = formats().open_video(output_.file().path(), encoding_);
      video_->add(picture);
    });
  }

  void finish() override {
    naming_output([&] {
      if (video_) video_->finish();
      if (last_) output_.append(encoded(last_.get()));
    });
    if (last_ && count_ > 1) {
      encoding_.warn(text(output_.shown_name(), " has the last of ", count_, " pictures: a name such as out%04d.",
                          encoding_.format, " keeps them all"));
    }
  }

 private:
  void naming_output(const std::function<void()>& action) const {
    try {
      action();
    } catch (const StreamError& error) {
      throw FileError(output_.shown_name(), error.what());
    }
  }

  std::string encoded(GstSample* picture) const {
    return encoding_.is_drawn && encoding_.format == "png" ? drawing_as_png(picture)
                                                           : formats().encode_picture(picture, encoding_);
  }

  Output& output_;
  Encoding encoding_;
  std::int64_t count_ = 0;
  Sample last_;
  std::unique_ptr<VideoEncoder> video_;
};

}  // namespace

std::shared_ptr<Writer> picture_writer(Output& output, Encoding encoding) {
  return std::make_shared<PictureWriter>(output, std::move(encoding));
}

}  // namespace spectral::tool
