// Still pictures, one after another.
#include "formats/module.h"
#include "input/readers.h"

namespace spectral::tool {
namespace {

class Sequence final : public Reader {
 public:
  Sequence(const Names& names, const Reading& reading)
      : names_(names), reading_(reading), rate_(reading.rate_or(kSequenceRate)) {
    reading_.start = 0;
    reading_.end = HUGE_VAL;
    index_ = static_cast<std::size_t>(std::min(reading.start * rate_, static_cast<double>(names.size() - 1)));
    open();
    info_ = file_->info();
    if (info_.is_sound || !info_.pictures.is_still) return;
    first_ = names[index_];
    if (reading.start == 0 && std::isinf(reading.end)) info_.pictures.stills = names.size();
    GstVideoInfo& video = info_.pictures.video;
    gst_util_double_to_fraction(rate_, &video.fps_n, &video.fps_d);
    info_.pictures.caps = Caps(gst_video_info_to_caps(&video));
    info_.end = rate_ > 0 ? static_cast<double>(names.size()) / rate_ : 0;
    reading_.pixel_format = GST_VIDEO_INFO_FORMAT(&video);
  }

  Buffer read() override {
    if (first_.empty()) return file_->read();
    if (index_ == names_.size()) return nullptr;
    if (!file_) open();
    const GstVideoInfo& own = file_->info().pictures.video;
    const GstVideoInfo& first = info_.pictures.video;
    if (own.width != first.width || own.height != first.height) {
      throw FileError(names_[index_], text("it is ", own.width, " x ", own.height, ", but ", first_, " is ",
                                           first.width, " x ", first.height, ": a sequence has one size"));
    }
    Buffer picture = std::exchange(file_, nullptr)->read();
    const auto time_of = [&](std::size_t index) {
      return rate_ > 0 ? to_clock_time(static_cast<double>(index) / rate_) : 0;
    };
    picture->pts = time_of(index_);
    picture->duration = time_of(++index_) - picture->pts;
    return picture;
  }

 private:
  // A lone file may turn out to be an animation or a stack, which is then read as it is.
  void open() {
    try {
      file_ = formats().open(names_[index_], reading_);
      require_stream(names_.size() == 1 || file_->info().pictures.is_still,
                     "it holds more than one picture, so it must be the only input");
    } catch (const StreamError& error) {
      throw FileError(names_[index_], error.what());
    }
  }

  const Names& names_;
  Reading reading_;
  double rate_;
  std::size_t index_ = 0;
  std::string first_;  // The name of the first still picture.
  std::unique_ptr<Reader> file_;
};

}  // namespace

std::unique_ptr<Reader> open_sequence(const Names& names, const Reading& reading) {
  return std::make_unique<Sequence>(names, reading);
}

}  // namespace spectral::tool
