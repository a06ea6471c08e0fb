// MP4 and Matroska files, with the input's sound copied as it is where they can hold it.
#include <algorithm>
#include <optional>

#include "formats/encoders.h"
#include "formats/transcoder.h"

namespace spectral::tool {
namespace {

constexpr const char* kUnwritten = "it cannot be written";

// Newer versions of FFmpeg take more, which few players know.
constexpr AVCodecID kMp4Sounds[] = {AV_CODEC_ID_AAC,  AV_CODEC_ID_MP3,  AV_CODEC_ID_AC3, AV_CODEC_ID_EAC3,
                                    AV_CODEC_ID_ALAC, AV_CODEC_ID_FLAC, AV_CODEC_ID_OPUS};

void close_video(AVFormatContext* file) {
  avio_closep(&file->pb);
  avformat_free_context(file);
}

class VideoFile final : public VideoEncoder {
 public:
  VideoFile(const std::string& path, const Encoding& encoding) : encoding_(encoding) {
    AVFormatContext* file = nullptr;
    checked(avformat_alloc_output_context2(&file, nullptr, encoding.format == "mkv" ? "matroska" : "mp4", nullptr),
            kUnwritten);
    file_.reset(file);
    checked(avio_open(&file->pb, ("file:" + path).c_str(), AVIO_FLAG_WRITE), kUnwritten);
  }

  void add(GstSample* picture) override {
    Frame frame = to_frame(picture, encoding_);
    if (!codec_) choose_encoder(*frame);
    frame = converted(std::move(frame), format_, range_);
    if (!codec_) start(*frame, gst_sample_get_caps(picture));
    const GstClockTime time = GST_BUFFER_PTS(gst_sample_get_buffer(picture));
    const double seconds = GST_CLOCK_TIME_IS_VALID(time) ? to_seconds(time) - encoding_.start : 0;
    const std::int64_t tick = std::llround(seconds / av_q2d(codec_->time_base));
    frame->pts = last_tick_ = tick > last_tick_ ? tick : last_tick_ < 0 ? 0 : last_tick_ + period();
    frame->quality = codec_->global_quality;
    encode(frame.get());
  }

  void finish() override {
    encode(nullptr);
    for (int track = 0; track < std::ssize(transcoders_); ++track) write_sound(track, nullptr);
    checked(av_write_trailer(file_.get()), kUnwritten);
    checked(avio_closep(&file_->pb), kUnwritten);
  }

 private:
  std::int64_t period() const { return av_rescale_q(1, av_inv_q(codec_->framerate), codec_->time_base); }

  // H.264, but in Matroska the lossless FFV1 for what H.264 would not keep.
  void choose_encoder(const AVFrame& picture) {
    const AVPixelFormat kept = format_to_keep(picture, encoding_);
    const bool is_lossless = encoding_.format == "mkv" && !encoding_.is_drawn &&
                             (is_rgb(kept) || is_gray(kept) || has_alpha(kept) || depth_of(kept) > 10);
    encoder_ = encoding_.codec.empty() ? avcodec_find_encoder(is_lossless ? AV_CODEC_ID_FFV1 : AV_CODEC_ID_H264)
                                       : avcodec_find_encoder_by_name(encoding_.codec.c_str());
    require_stream(encoder_ != nullptr && encoder_->type == AVMEDIA_TYPE_VIDEO, "FFmpeg has no video encoder ",
                   encoding_.codec.empty() ? "for H.264: name another with --codec" : encoding_.codec);
    format_ = kept;
    range_ = is_rgb(kept) || is_rgb(picture.format) ? AVCOL_RANGE_MPEG : picture.color_range;
    if (encoder_->id != AV_CODEC_ID_FFV1) {
      const bool is_odd = picture.width % 2 != 0 || picture.height % 2 != 0;
      const bool is_deep = depth_of(kept) > 8;
      // Players want 4:2:0, which needs even sides.
      if (is_rgb(kept)) format_ = is_deep ? AV_PIX_FMT_YUV420P10 : AV_PIX_FMT_YUV420P;
      if (is_odd && !is_gray(kept) && encoder_->id == AV_CODEC_ID_H264)
        format_ = is_deep ? AV_PIX_FMT_YUV444P10 : AV_PIX_FMT_YUV444P;
    }
    if (encoder_->id == AV_CODEC_ID_MJPEG) range_ = AVCOL_RANGE_JPEG;
    format_ = nearest_format(usable_formats().data(), format_);
    warn_of_loss(kept, format_, encoding_, encoding_.codec.empty() ? ".mkv" : "--codec ffv1");
  }

  // The range is given on its own, and not by the format.
  std::vector<AVPixelFormat> usable_formats() const {
    std::vector<AVPixelFormat> formats;
    for (const AVPixelFormat* each = formats_of(*encoder_); each != nullptr && *each != AV_PIX_FMT_NONE; ++each) {
      if (!std::string_view(descriptor_of(*each).name).starts_with("yuvj")) formats.push_back(*each);
    }
    if (formats.empty()) formats.push_back(format_);
    formats.push_back(AV_PIX_FMT_NONE);
    return formats;
  }

  void start(const AVFrame& picture, const GstCaps* caps) {
    codec_ = encoder_for(*encoder_, picture);
    AVRational& rate = codec_->framerate;
    gst_structure_get_fraction(gst_caps_get_structure(caps, 0), "framerate", &rate.num, &rate.den);
    if (rate.num <= 0) rate = {25, 1};
    codec_->thread_count = 0;
    if ((file_->oformat->flags & AVFMT_GLOBALHEADER) != 0) codec_->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    // Each encoder takes those of these that it knows.
    av_opt_set(codec_->priv_data, "preset", "veryfast", 0);
    if (av_opt_set(codec_->priv_data, "crf", "16", 0) < 0) {
      codec_->flags |= AV_CODEC_FLAG_QSCALE;
      codec_->global_quality = 2 * FF_QP2LAMBDA;
    }
    if (encoder_->id == AV_CODEC_ID_FFV1) codec_->level = 3;
    checked(avcodec_open2(codec_.get(), encoder_, nullptr),
            text(encoder_->name, " does not take these pictures").c_str());
    AVStream* const stream = avformat_new_stream(file_.get(), nullptr);
    avcodec_parameters_from_context(stream->codecpar, codec_.get());
    stream->time_base = codec_->time_base;
    stream->avg_frame_rate = rate;
    stream->sample_aspect_ratio = codec_->sample_aspect_ratio;
    if (encoding_.origin) add_tracks();
    checked(avformat_write_header(file_.get(), nullptr), kUnwritten);
  }

  void add_tracks() {
    file_->strict_std_compliance = FF_COMPLIANCE_EXPERIMENTAL;
    for (const Origin::Track& track : encoding_.origin->tracks) {
      AVStream* const stream = avformat_new_stream(file_.get(), nullptr);
      std::optional<Transcoder>& transcoder = transcoders_.emplace_back();
      if (encoding_.format == "mkv" || std::ranges::count(kMp4Sounds, track.parameters->codec_id) > 0) {
        avcodec_parameters_copy(stream->codecpar, track.parameters.get());
      } else {
        avcodec_parameters_from_context(stream->codecpar, &transcoder.emplace(track).encoder());
      }
      stream->codecpar->codec_tag = 0;
      stream->time_base = {1, stream->codecpar->sample_rate};
      if (!track.language.empty()) av_dict_set(&stream->metadata, "language", track.language.c_str(), 0);
    }
  }

  void write_sound(int track, AVPacket* packet) {
    std::optional<Transcoder>& transcoder = transcoders_[track];
    if (transcoder) {
      for (const Packet& own : transcoder->convert(packet)) write(*own, track + 1, transcoder->encoder().time_base);
    } else if (packet != nullptr) {
      write(*packet, track + 1, encoding_.origin->tracks[track].time_base);
    }
  }

  void write(AVPacket& packet, int stream, AVRational time_base) const {
    packet.stream_index = stream;
    av_packet_rescale_ts(&packet, time_base, file_->streams[stream]->time_base);
    checked(av_interleaved_write_frame(file_.get(), &packet), kUnwritten);
  }

  // Null flushes the encoder.
  void encode(const AVFrame* picture) {
    checked(avcodec_send_frame(codec_.get(), picture), "it cannot be encoded");
    const Packet packet(av_packet_alloc());
    for (int result = 0;
         (result = avcodec_receive_packet(codec_.get(), packet.get())) != AVERROR(EAGAIN) && result != AVERROR_EOF;) {
      checked(result, "it cannot be encoded");
      packet->duration = period();
      write(*packet, 0, codec_->time_base);
    }
    if (!encoding_.origin) return;
    for (const Packet& sound : encoding_.origin->take_sound(listener_)) {
      const AVRational time_base = encoding_.origin->tracks[sound->stream_index].time_base;
      sound->dts = sound->pts -= std::llround(encoding_.start / av_q2d(time_base));
      write_sound(sound->stream_index, sound.get());
    }
  }

  Encoding encoding_;
  Owned<AVFormatContext, close_video> file_;
  const AVCodec* encoder_ = nullptr;
  AVPixelFormat format_ = AV_PIX_FMT_NONE;
  AVColorRange range_ = AVCOL_RANGE_MPEG;
  Codec codec_;
  std::size_t listener_ = encoding_.origin ? encoding_.origin->listen() : 0;
  std::deque<std::optional<Transcoder>> transcoders_;
  std::int64_t last_tick_ = -1;
};

}  // namespace

std::unique_ptr<VideoEncoder> open_video(const std::string& path, const Encoding& encoding) {
  return std::make_unique<VideoFile>(path, encoding);
}

}  // namespace spectral::tool
