#include "formats/transcoder.h"

namespace spectral::tool {
namespace {

constexpr const char* kNoAac = "the input's sound does not fit into it, and cannot be made AAC";
constexpr int kAacRate = 48000;

}  // namespace

Transcoder::Transcoder(const Origin::Track& track)
    : decoder_(avcodec_alloc_context3(avcodec_find_decoder(track.parameters->codec_id))),
      converter_(swr_alloc()),
      encoder_(avcodec_alloc_context3(avcodec_find_encoder(AV_CODEC_ID_AAC))) {
  avcodec_parameters_to_context(decoder_.get(), track.parameters.get());
  decoder_->pkt_timebase = track.time_base;
  checked(avcodec_open2(decoder_.get(), nullptr, nullptr), kNoAac);
  av_channel_layout_default(&encoder_->ch_layout, decoder_->ch_layout.nb_channels);
  encoder_->sample_fmt = AV_SAMPLE_FMT_FLTP;
  encoder_->sample_rate = kAacRate;
  encoder_->time_base = {1, kAacRate};
  encoder_->bit_rate = std::int64_t{128000} * encoder_->ch_layout.nb_channels;
  encoder_->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
  checked(avcodec_open2(encoder_.get(), nullptr, nullptr), kNoAac);
}

std::vector<Packet> Transcoder::convert(const AVPacket* packet) {
  std::vector<Packet> packets;
  if (packet != nullptr && next_time_ == AV_NOPTS_VALUE)
    next_time_ = av_rescale_q(packet->pts, decoder_->pkt_timebase, encoder_->time_base);
  checked(avcodec_send_packet(decoder_.get(), packet), kNoAac);
  for (const Frame frame(av_frame_alloc()); avcodec_receive_frame(decoder_.get(), frame.get()) == 0;) {
    if (swr_is_initialized(converter_.get()) == 0) {
      SwrContext* own = converter_.get();
      swr_alloc_set_opts2(&own, &encoder_->ch_layout, encoder_->sample_fmt, kAacRate, &encoder_->ch_layout,
                          static_cast<AVSampleFormat>(frame->format), frame->sample_rate, 0, nullptr);
      checked(swr_init(own), kNoAac);
    }
    require_stream(frame->ch_layout.nb_channels == encoder_->ch_layout.nb_channels, kNoAac);
    checked(swr_convert(converter_.get(), nullptr, 0, const_cast<const std::uint8_t**>(frame->extended_data),
                        frame->nb_samples),
            kNoAac);
    encode_samples(false, packets);
  }
  if (packet != nullptr) return packets;
  if (swr_is_initialized(converter_.get()) != 0) encode_samples(true, packets);
  encode(nullptr, packets);
  return packets;
}

// Only the last frame may be short, so a frame's worth is left for the resampler's own delay.
void Transcoder::encode_samples(bool is_last, std::vector<Packet>& packets) {
  while (is_last || swr_get_out_samples(converter_.get(), 0) >= 2 * encoder_->frame_size) {
    const Frame frame(av_frame_alloc());
    frame->format = encoder_->sample_fmt;
    frame->nb_samples = encoder_->frame_size;
    av_channel_layout_copy(&frame->ch_layout, &encoder_->ch_layout);
    checked(av_frame_get_buffer(frame.get(), 0), kNoAac);
    const std::uint8_t* nothing[AV_NUM_DATA_POINTERS * 8] = {};
    frame->nb_samples = checked(
        swr_convert(converter_.get(), frame->extended_data, frame->nb_samples, is_last ? nullptr : nothing, 0), kNoAac);
    if (frame->nb_samples == 0) return;
    frame->pts = std::exchange(next_time_, next_time_ + frame->nb_samples);
    encode(frame.get(), packets);
  }
}

void Transcoder::encode(const AVFrame* frame, std::vector<Packet>& packets) const {
  checked(avcodec_send_frame(encoder_.get(), frame), kNoAac);
  for (Packet packet(av_packet_alloc()); avcodec_receive_packet(encoder_.get(), packet.get()) == 0;
       packet.reset(av_packet_alloc()))
    packets.push_back(std::move(packet));
}

}  // namespace spectral::tool
