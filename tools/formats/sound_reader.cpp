#include "formats/decoder.h"

namespace spectral::tool {
namespace {

class DecodedSound final : public Reader {
 public:
  explicit DecodedSound(std::unique_ptr<Decoder> decoder) : decoder_(std::move(decoder)) {
    info_.end = decoder_->duration();
    info_.is_live = decoder_->is_live();
    const int stored_bits = decoder_->codec().bits_per_raw_sample;
    next_ = decoder_->next_frame();
    require_stream(next_ != nullptr, "it holds no samples");
    format_ = static_cast<AVSampleFormat>(next_->format);
    const auto packed = static_cast<std::size_t>(av_get_packed_sample_fmt(format_));
    require_stream(packed < std::size(kSampleFormats), "its samples are 64-bit integers");
    SoundInfo& sound = info_.sound = {kSampleFormats[packed], next_->sample_rate, next_->ch_layout.nb_channels};
    sound.is_stored_as_float = GST_AUDIO_FORMAT_INFO_IS_FLOAT(&sound.format_info());
    sound.stored_bits =
        packed == AV_SAMPLE_FMT_S32 && stored_bits > 0 && stored_bits <= 24 ? 24 : sound.format_info().width;
    if (next_->ch_layout.order == AV_CHANNEL_ORDER_NATIVE && sound.channels > 2)
      sound.channel_mask = next_->ch_layout.u.mask;
  }

  // Live sound leaves as it comes.
  Buffer read() override {
    if (!next_ && !has_ended_) take_next();
    if (!next_) return nullptr;
    const std::int64_t stride = info_.sound.stride();
    const std::int64_t room = std::max(info_.is_live ? 0 : kPieceBytes / stride, std::int64_t{next_->nb_samples});
    return filled_buffer(room * stride, [&](std::byte* to) {
      std::int64_t count = 0;
      while (next_ && count + next_->nb_samples <= room) {
        interleave(*next_, to + count * stride);
        count += next_->nb_samples;
        info_.is_live ? next_.reset() : take_next();
      }
      return count * stride;
    });
  }

 private:
  void take_next() {
    do next_ = decoder_->next_frame();
    while (next_ && next_->nb_samples == 0);
    has_ended_ = !next_;
    if (has_ended_) return;
    require_same_sound(info_.sound, next_->ch_layout.nb_channels, next_->sample_rate);
    require_stream(next_->format == format_, "its samples change their format: split it there");
  }

  void interleave(const AVFrame& frame, std::byte* to) const {
    const std::int64_t stride = info_.sound.stride();
    if (av_sample_fmt_is_planar(format_) == 0)
      return static_cast<void>(std::memcpy(to, frame.data[0], frame.nb_samples * stride));
    const auto weave = [&]<class Word>(Word* words) {
      for (int channel = 0; channel < info_.sound.channels; ++channel) {
        const auto* const plane = reinterpret_cast<const Word*>(frame.extended_data[channel]);
        for (std::int64_t at = 0; at < frame.nb_samples; ++at) words[at * info_.sound.channels + channel] = plane[at];
      }
    };
    switch (av_get_bytes_per_sample(format_)) {
      case 1: return weave(to);
      case 2: return weave(reinterpret_cast<std::uint16_t*>(to));
      case 4: return weave(reinterpret_cast<std::uint32_t*>(to));
      default: return weave(reinterpret_cast<std::uint64_t*>(to));
    }
  }

  std::unique_ptr<Decoder> decoder_;
  AVSampleFormat format_ = AV_SAMPLE_FMT_NONE;
  Frame next_;
  bool has_ended_ = false;
};

}  // namespace

void require_same_sound(const SoundInfo& first, int channels, std::int64_t rate) {
  require_stream(rate == first.rate && channels == first.channels, "it changes from ", first.channels, " channels at ",
                 first.rate, " Hz to ", channels, " at ", rate, " Hz: split it there");
}

std::unique_ptr<Reader> read_sound(std::unique_ptr<Decoder> decoder) {
  return std::make_unique<DecodedSound>(std::move(decoder));
}

}  // namespace spectral::tool
