#include <algorithm>
#include <optional>

#include "formats/decoder.h"
#include "formats/picture_carrier.h"

namespace spectral::tool {
namespace {

Orientation from_display_matrix(const std::uint8_t* bytes) {
  if (bytes == nullptr) return {};
  const auto* const matrix = reinterpret_cast<const std::int32_t*>(bytes);
  const bool transposes = std::abs(matrix[1]) > std::abs(matrix[0]);
  return {transposes, matrix[transposes ? 3 : 0] < 0, matrix[transposes ? 1 : 4] < 0};
}

Orientation orientation_of(const AVStream& stream, const AVFrame& picture) {
  if (const AVFrameSideData* own = av_frame_get_side_data(&picture, AV_FRAME_DATA_DISPLAYMATRIX))
    return from_display_matrix(own->data);
#if LIBAVFORMAT_VERSION_INT >= AV_VERSION_INT(60, 15, 100)
  const AVPacketSideData* const data = av_packet_side_data_get(
      stream.codecpar->coded_side_data, stream.codecpar->nb_coded_side_data, AV_PKT_DATA_DISPLAYMATRIX);
  return from_display_matrix(data != nullptr ? data->data : nullptr);
#else
  return from_display_matrix(av_stream_get_side_data(&stream, AV_PKT_DATA_DISPLAYMATRIX, nullptr));
#endif
}

class DecodedPictures final : public Reader {
 public:
  DecodedPictures(std::unique_ptr<Decoder> decoder, const Reading& reading)
      : decoder_(std::move(decoder)), reading_(reading) {
    info_ = {.is_sound = false, .end = decoder_->duration(), .is_live = decoder_->is_live()};
    PicturesInfo& pictures = info_.pictures;
    pictures.is_still = decoder_->is_still();
    pictures.origin = std::make_shared<Origin>();
    if (reading.videos > 0) keep_sound();
    if (reading.start > 0) decoder_->seek(reading.start);
    Frame first = decoder_->next_frame();
    require_stream(first != nullptr, "it holds no picture", reading.start > 0 ? " after --start" : "");
    auto* const file = const_cast<AVFormatContext*>(&decoder_->file());
    auto* const stream = const_cast<AVStream*>(&decoder_->stream());
    first->sample_aspect_ratio = av_guess_sample_aspect_ratio(file, stream, first.get());
    advance(*first, 0);
    const Orientation orientation = orientation_of(*stream, *first);
    carrier_.emplace(std::move(first), orientation, av_guess_frame_rate(file, stream, nullptr), reading, pictures);
  }

  Buffer read() override {
    if (carrier_->has_first()) return carrier_->take_first(time_);
    Frame frame = info_.pictures.is_still ? nullptr : decoder_->next_frame();
    if (!frame) return nullptr;
    advance(*frame, carrier_->period());
    if (time_ >= reading_.end - carrier_->period()) read_last_sound();
    return carrier_->carry(std::move(frame), time_);
  }

 private:
  void advance(const AVFrame& picture, double period) {
    time_ = std::max(time_, decoder_->seconds_of(picture).value_or(time_ + period));
  }

  void keep_sound() {
    Origin& origin = *info_.pictures.origin;
    origin.queues.resize(reading_.videos);
    for (const AVStream* stream : std::span(decoder_->file().streams, decoder_->file().nb_streams)) {
      if (stream->codecpar->codec_type != AVMEDIA_TYPE_AUDIO || stream->codecpar->sample_rate == 0) continue;
      const AVDictionaryEntry* const language = av_dict_get(stream->metadata, "language", nullptr, 0);
      avcodec_parameters_copy(&origin.add_track(stream->time_base, language != nullptr ? language->value : ""),
                              stream->codecpar);
      track_streams_.push_back(stream->index);
    }
    decoder_->on_other_packet = [this](Packet packet) { add_sound(std::move(packet)); };
  }

  void add_sound(Packet packet) {
    const auto track = std::ranges::find(track_streams_, packet->stream_index);
    if (track == track_streams_.end() || packet->pts == AV_NOPTS_VALUE) return;
    const AVStream& stream = *decoder_->file().streams[*track];
    packet->stream_index = static_cast<int>(track - track_streams_.begin());
    packet->dts = packet->pts -= decoder_->start_of(stream);
    sound_time_ = static_cast<double>(packet->pts) * av_q2d(stream.time_base);
    if (sound_time_ >= reading_.end || (reading_.start > 0 && sound_time_ < reading_.start)) return;
    info_.pictures.origin->add_sound(*packet);
  }

  // The sound of an excerpt's end may lie after its last picture in the file.
  void read_last_sound() {
    constexpr int kMostPictures = 300;
    for (int count = 0; !track_streams_.empty() && sound_time_ < reading_.end && count < kMostPictures; ++count) {
      if (!decoder_->read_ahead()) return;
    }
  }

  std::unique_ptr<Decoder> decoder_;
  Reading reading_;
  std::optional<PictureCarrier> carrier_;
  double time_ = 0;
  std::vector<int> track_streams_;
  double sound_time_ = 0;
};

}  // namespace

std::unique_ptr<Reader> read_pictures(std::unique_ptr<Decoder> decoder, const Reading& reading) {
  return std::make_unique<DecodedPictures>(std::move(decoder), reading);
}

}  // namespace spectral::tool
