// Readers that cut, pad or convert what another gives.
#include <algorithm>

#include "input/readers.h"

namespace spectral::tool {
namespace {

class Shaper : public Reader {
 protected:
  explicit Shaper(std::unique_ptr<Reader> input) : input_(std::move(input)) { info_ = input_->info(); }

  std::int64_t samples_of(const Buffer& buffer) const {
    return static_cast<std::int64_t>(gst_buffer_get_size(buffer.get())) / input_->info().sound.stride();
  }
  void keep(const Buffer& buffer, std::int64_t first, std::int64_t count) const {
    gst_buffer_resize(buffer.get(), first * info_.sound.stride(), count * info_.sound.stride());
  }

  std::unique_ptr<Reader> input_;
};

class Excerpt final : public Shaper {
 public:
  Excerpt(std::unique_ptr<Reader> input, const Reading& reading)
      : Shaper(std::move(input)), start_(reading.start), end_(reading.end) {
    if (info_.end > 0 || std::isfinite(end_)) info_.end = info_.end > 0 ? std::min(info_.end, end_) : end_;
    info_.start = start_;
    if (!info_.is_sound) return;
    const std::int64_t first = info_.sound.samples_in(start_);
    info_.start = static_cast<double>(first) / info_.sound.rate;
    if (first > 0) position_ = input_->skip(first);
  }

  Buffer read() override {
    Buffer buffer = info_.is_sound ? read_sound() : read_picture();
    require_stream(buffer || has_given_ || reached_ == 0, "it ends at ", reached_, " s, before --start ", start_);
    has_given_ = has_given_ || buffer;
    return buffer;
  }

 private:
  Buffer read_sound() {
    const std::int64_t first = info_.sound.samples_in(start_);
    const std::int64_t last = info_.sound.samples_in(end_);
    for (Buffer buffer; position_ < last && (buffer = input_->read());) {
      const std::int64_t from = std::exchange(position_, position_ + samples_of(buffer));
      reached_ = static_cast<double>(position_) / info_.sound.rate;
      const std::int64_t begin = std::max(from, first);
      if (position_ <= begin) continue;
      keep(buffer, begin - from, std::min(position_, last) - begin);
      return buffer;
    }
    return nullptr;
  }

  Buffer read_picture() {
    // Containers round times to a millisecond.
    constexpr double kSlack = 6e-4;
    while (Buffer picture = input_->read()) {
      const double time = GST_BUFFER_PTS_IS_VALID(picture.get()) ? to_seconds(picture->pts) : reached_;
      if (time > end_ - kSlack && has_given_) break;
      reached_ = time;
      if (time < start_ - kSlack) continue;
      picture->pts = std::max(picture->pts, to_clock_time(start_));
      return picture;
    }
    return nullptr;
  }

  double start_;
  double end_;
  std::int64_t position_ = 0;
  double reached_ = 0;
  bool has_given_ = false;
};

class FixedLength final : public Shaper {
 public:
  FixedLength(std::unique_ptr<Reader> input, const Reading& reading)
      : Shaper(std::move(input)), reading_(reading), length_(info_.sound.samples_in(reading.length)) {
    info_.end = info_.start + reading.length;
  }

  Buffer read() override {
    Buffer buffer = has_ended_ ? nullptr : input_->read();
    has_ended_ = !buffer || samples_of(buffer) > length_ - position_;
    if (buffer && has_ended_) reading_.warn(text("only its first ", reading_.length, " s are used, as --pad says"));
    if (position_ == length_ || (!buffer && position_ == 0)) return nullptr;
    if (!buffer) buffer = silence();
    keep(buffer, 0, std::min(samples_of(buffer), length_ - position_));
    position_ += samples_of(buffer);
    return buffer;
  }

 private:
  Buffer silence() const {
    const std::int64_t bytes = kPieceBytes / info_.sound.stride() * info_.sound.stride();
    return filled_buffer(bytes, [&](std::byte* to) {
      gst_audio_format_info_fill_silence(&info_.sound.format_info(), to, bytes);
      return bytes;
    });
  }

  Reading reading_;
  std::int64_t length_;
  std::int64_t position_ = 0;
  bool has_ended_ = false;
};

class Floats final : public Shaper {
 public:
  explicit Floats(std::unique_ptr<Reader> input) : Shaper(std::move(input)) {
    info_.sound.format = info_.sound.stored_bits > 24 ? GST_AUDIO_FORMAT_F64LE : GST_AUDIO_FORMAT_F32LE;
  }

  Buffer read() override {
    const Buffer integers = input_->read();
    if (!integers) return nullptr;
    const GstAudioFormatInfo& from = input_->info().sound.format_info();
    words_.resize(samples_of(integers) * info_.sound.channels);
    from.unpack_func(&from, GST_AUDIO_PACK_FLAG_TRUNCATE_RANGE, words_.data(), Mapping(integers.get()).bytes().data(),
                     static_cast<int>(words_.size()));
    const std::int64_t bytes = samples_of(integers) * info_.sound.stride();
    return filled_buffer(bytes, [&](std::byte* to) {
      info_.sound.format == GST_AUDIO_FORMAT_F64LE ? scale(reinterpret_cast<double*>(to))
                                                   : scale(reinterpret_cast<float*>(to));
      return bytes;
    });
  }

 private:
  template <class Float>
  void scale(Float* to) const {
    std::ranges::transform(words_, to, [](std::int32_t word) { return static_cast<Float>(word) * Float{0x1p-31}; });
  }

  std::vector<std::int32_t> words_;
};

}  // namespace

std::unique_ptr<Reader> excerpt(std::unique_ptr<Reader> input, const Reading& reading) {
  if (reading.start == 0 && std::isinf(reading.end)) return input;
  return std::make_unique<Excerpt>(std::move(input), reading);
}

std::unique_ptr<Reader> with_length(std::unique_ptr<Reader> input, const Reading& reading) {
  return std::make_unique<FixedLength>(std::move(input), reading);
}

std::unique_ptr<Reader> as_floats(std::unique_ptr<Reader> input) {
  if (GST_AUDIO_FORMAT_INFO_IS_FLOAT(&input->info().sound.format_info())) return input;
  return std::make_unique<Floats>(std::move(input));
}

}  // namespace spectral::tool
