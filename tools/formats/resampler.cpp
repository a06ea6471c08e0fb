// With libswresample's defaults, so that the samples are those of `ffmpeg -ar`, which speech models are trained on.
#include <algorithm>

#include "formats/ffmpeg.h"

namespace spectral::tool {
namespace {

class Resampler final : public Reader {
 public:
  Resampler(std::unique_ptr<Reader> input, const Reading& reading) : input_(std::move(input)) {
    info_ = input_->info();
    const SoundInfo& from = input_->info().sound;
    SoundInfo& to = info_.sound;
    const auto* const format = std::ranges::find(kSampleFormats, from.format);
    require_stream(format != std::end(kSampleFormats) && from.channels <= 64, "it cannot be resampled, as it has ",
                   from.channels, " channels of ", from.format_info().name);
    to.format = GST_AUDIO_FORMAT_F32LE;
    if (reading.as_speech) to = {GST_AUDIO_FORMAT_S16LE, from.rate, 1, 16, false};
    if (reading.new_rate != 0) to.rate = reading.new_rate;
    const AVChannelLayout layouts[] = {layout_of(from), layout_of(to)};
    SwrContext* context = nullptr;
    swr_alloc_set_opts2(&context, const_cast<AVChannelLayout*>(&layouts[1]),
                        reading.as_speech ? AV_SAMPLE_FMT_S16 : AV_SAMPLE_FMT_FLT, to.rate,
                        const_cast<AVChannelLayout*>(&layouts[0]), static_cast<AVSampleFormat>(format - kSampleFormats),
                        from.rate, 0, nullptr);
    context_.reset(context);
    checked(context_ ? swr_init(context) : AVERROR(EINVAL), "it cannot be resampled");
  }

  Buffer read() override {
    for (;;) {
      const Buffer piece = input_->read();
      Buffer result = piece ? convert(Mapping(piece.get()).bytes()) : convert({});
      if (result || !piece) return result;
    }
  }

 private:
  static AVChannelLayout layout_of(const SoundInfo& sound) {
    AVChannelLayout layout{};
    if (av_channel_layout_from_mask(&layout, sound.channel_mask) < 0)
      av_channel_layout_default(&layout, sound.channels);
    return layout;
  }

  // No bytes flush what is held.
  Buffer convert(std::span<const std::byte> bytes) const {
    const auto count = static_cast<int>(std::ssize(bytes) / input_->info().sound.stride());
    const int room = checked(swr_get_out_samples(context_.get(), count), "it cannot be resampled") + 1;
    return filled_buffer(room * info_.sound.stride(), [&](std::byte* samples) {
      auto* to = reinterpret_cast<std::uint8_t*>(samples);
      const auto* from = reinterpret_cast<const std::uint8_t*>(bytes.data());
      return info_.sound.stride() * checked(swr_convert(context_.get(), &to, room, count > 0 ? &from : nullptr, count),
                                            "it cannot be resampled");
    });
  }

  std::unique_ptr<Reader> input_;
  Owned<SwrContext, swr_free> context_;
};

}  // namespace

std::unique_ptr<Reader> resampled(std::unique_ptr<Reader> input, const Reading& reading) {
  return std::make_unique<Resampler>(std::move(input), reading);
}

}  // namespace spectral::tool
