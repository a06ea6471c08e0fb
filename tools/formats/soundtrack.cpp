// Gives a video that is drawn from sound that sound.
#include <algorithm>

#include "formats/ffmpeg.h"

namespace spectral::tool {
namespace {

class Soundtrack final : public Reader {
 public:
  Soundtrack(std::unique_ptr<Reader> input, AVSampleFormat format, const Reading& reading) : input_(std::move(input)) {
    info_ = input_->info();
    info_.pictures.origin = std::make_shared<Origin>();
    Origin& origin = *info_.pictures.origin;
    origin.queues.resize(reading.videos);
    AVCodecParameters& track = origin.add_track({1, info_.sound.rate});
    track.codec_type = AVMEDIA_TYPE_AUDIO;
    track.codec_id = av_get_pcm_codec(format, 0);
    track.format = format;
    track.sample_rate = info_.sound.rate;
    av_channel_layout_default(&track.ch_layout, info_.sound.channels);
    time_ = info_.sound.samples_in(info_.start);
  }

  Buffer read() override {
    Buffer buffer = input_->read();
    if (!buffer) return nullptr;
    const Packet packet(av_packet_alloc());
    checked(av_new_packet(packet.get(), static_cast<int>(gst_buffer_get_size(buffer.get()))), "out of memory");
    gst_buffer_extract(buffer.get(), 0, packet->data, packet->size);
    packet->flags = AV_PKT_FLAG_KEY;
    packet->duration = packet->size / info_.sound.stride();
    packet->pts = std::exchange(time_, time_ + packet->duration);
    info_.pictures.origin->add_sound(*packet);
    return buffer;
  }

 private:
  std::unique_ptr<Reader> input_;
  std::int64_t time_ = 0;
};

}  // namespace

// Radio, and an array of sensors, is nothing to listen to.
std::unique_ptr<Reader> with_soundtrack(std::unique_ptr<Reader> input, const Reading& reading) {
  const SoundInfo& sound = input->info().sound;
  const auto* const format = std::ranges::find(kSampleFormats, sound.format);
  if (format == std::end(kSampleFormats) || sound.iq || (sound.channels > 6 && sound.channels != 8) ||
      sound.rate < 4000 || sound.rate > 192000)
    return input;
  return std::make_unique<Soundtrack>(std::move(input), static_cast<AVSampleFormat>(format - kSampleFormats), reading);
}

}  // namespace spectral::tool
