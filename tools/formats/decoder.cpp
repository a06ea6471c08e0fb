#include "formats/decoder.h"

#include <algorithm>

#include "file_names.h"

namespace spectral::tool {
namespace {

constexpr const char* kNoMedia = "it is no sound, picture or video that can be read";
constexpr const char* kMp4 = "mov,mp4,m4a,3gp,3g2,mj2";
constexpr const char* kNetworkPatienceUs = "20000000";

int best_stream(AVFormatContext& file, AVMediaType type) {
  const int index = av_find_best_stream(&file, type, -1, -1, nullptr, 0);
  return index >= 0 && (file.streams[index]->disposition & AV_DISPOSITION_ATTACHED_PIC) == 0 ? index : -1;
}

// Leaves the position as it was. A pipe can go back only at its start.
bool starts_as_rifx(AVIOContext& io) {
  const std::int64_t position = avio_tell(&io);
  const bool is_rifx = avio_seek(&io, 0, SEEK_SET) == 0 && avio_rl32(&io) == MKTAG('R', 'I', 'F', 'X');
  avio_seek(&io, position, SEEK_SET);
  return is_rifx;
}

// FFmpeg 5 takes the samples of a big-endian WAV for little-endian ones.
void make_big_endian(AVCodecParameters& parameters) {
  std::string name = avcodec_get_name(parameters.codec_id);
  if (name.starts_with("pcm_") && name.ends_with("le"))
    parameters.codec_id = avcodec_descriptor_get_by_name(name.replace(name.size() - 2, 2, "be").c_str())->id;
}

enum Padding { kAtStart = 0, kAtEnd = 4 };

bool is_padded(const AVPacket& packet, Padding side) {
  std::size_t size = 0;
  const std::uint8_t* const skip = av_packet_get_side_data(&packet, AV_PKT_DATA_SKIP_SAMPLES, &size);
  return size >= 8 && GST_READ_UINT32_LE(skip + side) > 0;
}

}  // namespace

void Decoder::free_io(AVIOContext* io) {
  av_free(io->buffer);
  avio_context_free(&io);
}

Decoder::Decoder(const std::string& name, const Reading& reading) : name_(name), reading_(reading) {
  if (name == "-" || is_path(name)) bytes_.emplace(name, reading.is_stopped);
  open(0);
}

// FFmpeg would read patterns and protocols into a file's own name.
std::string Decoder::given_name() const {
  return !bytes_ ? name_ : kind_of(name_) == FileKind::unknown ? "file" : "file." + extension_of(name_);
}

void Decoder::open_bytes(AVFormatContext& file, std::int64_t offset) {
  const auto read = [](void* own, std::uint8_t* to, int size) {
    Decoder& self = *static_cast<Decoder*>(own);
    const auto count = static_cast<int>(self.bytes_->read(to, size));
    return count > 0 ? count : count == 0 ? AVERROR_EOF : self.read_error_ = AVERROR(errno);
  };
  // FFmpeg keeps the padding of an MP3 whose size is unknown or not as its header says, but trusts one of size 0.
  const auto seek = [](void* own, std::int64_t to, int whence) -> std::int64_t {
    const Decoder& self = *static_cast<Decoder*>(own);
    if (whence == AVSEEK_SIZE) return self.is_mp3_ ? 0 : self.bytes_->size();
    return self.is_mp3_ || !self.bytes_->can_seek() ? -1 : lseek(self.bytes_->descriptor(), to, whence & ~AVSEEK_FORCE);
  };
  constexpr int kBufferBytes = 1 << 16;
  if (bytes_->can_seek()) lseek(bytes_->descriptor(), offset, SEEK_SET);
  io_.reset(avio_alloc_context(static_cast<std::uint8_t*>(av_malloc(kBufferBytes)), kBufferBytes, 0, this, read,
                               nullptr, seek));
  if (!bytes_->can_seek()) io_->seekable = 0;
  file.pb = io_.get();
  if (!is_mp3_) {
    file.probe_score = av_probe_input_buffer2(file.pb, &file.iformat, given_name().c_str(), nullptr, 0, 0);
    is_mp3_ = file.iformat == av_find_input_format("mp3") && file.probe_score > 1;
    // Other bytes pass for an MP3 by their name alone, and text for a film of a terminal.
    if (file.probe_score <= 1 || file.iformat == av_find_input_format("tty")) file.iformat = nullptr;
  }
  if (is_mp3_) {
    file.iformat = av_find_input_format("mp3");
    io_->seekable = 0;
  }
  checked(read_error_, "it cannot be read");
  require_stream(file.iformat != nullptr, io_->bytes_read == 0 && !bytes_->can_seek() ? "it is empty" : kNoMedia);
}

void Decoder::open(std::int64_t offset) {
  file_.reset();
  Owned<AVFormatContext, avformat_free_context> unopened(avformat_alloc_context());
  unopened->interrupt_callback = {[](void* own) { return int{*static_cast<Decoder*>(own)->reading_.is_stopped}; },
                                  this};
  if (bytes_) open_bytes(*unopened, offset);
  const bool is_rifx = bytes_ && starts_as_rifx(*io_);
  AVDictionary* options = nullptr;
  // A file that lists others, such as a playlist, opens none of them.
  if (bytes_) av_dict_set(&options, "protocol_whitelist", "none", 0);
  av_dict_set(&options, name_.starts_with("rtsp") ? "timeout" : "rw_timeout", kNetworkPatienceUs, 0);
  AVFormatContext* file = unopened.release();
  const int result = avformat_open_input(&file, given_name().c_str(), file->iformat, &options);
  av_dict_free(&options);
  file_.reset(file);
  checked(result, bytes_ ? "it is damaged or cut short" : "it cannot be opened");
  if (is_format("wav") && file->nb_streams > 0 && (bytes_ ? is_rifx : starts_as_rifx(*file->pb)))
    make_big_endian(*file->streams[0]->codecpar);
  // These say all in their headers. To look further would decode a picture twice, or hold up live sound.
  if (!is_still() && !is_format("wav")) checked(avformat_find_stream_info(file, nullptr), kNoMedia);
  const int sound = is_still() ? -1 : best_stream(*file, AVMEDIA_TYPE_AUDIO);
  const int pictures = is_still() ? 0 : best_stream(*file, AVMEDIA_TYPE_VIDEO);
  stream_ = pictures >= 0 && (sound < 0 || reading_.prefers_pictures) ? pictures : sound;
  require_stream(stream_ >= 0, kNoMedia);
  open_codec();
}

void Decoder::open_codec() {
  const AVCodecParameters& parameters = *stream().codecpar;
  require_stream(parameters.codec_id != AV_CODEC_ID_NONE, kNoMedia);
  const AVCodec* const decoder = avcodec_find_decoder(parameters.codec_id);
  require_stream(decoder != nullptr, "FFmpeg has no decoder for its codec (", avcodec_get_name(parameters.codec_id),
                 ")");
  codec_.reset(avcodec_alloc_context3(decoder));
  checked(avcodec_parameters_to_context(codec_.get(), &parameters), kNoMedia);
  codec_->pkt_timebase = stream().time_base;
  codec_->thread_count = is_still() || is_sound() ? 1 : std::min(reading_.threads, 16);
  if (is_still()) codec_->err_recognition = AV_EF_EXPLODE;
  checked(avcodec_open2(codec_.get(), decoder, nullptr), "it cannot be decoded");
}

bool Decoder::is_still() const {
  return bytes_ && bytes_->can_seek() && kind_of(name_) != FileKind::video &&
         (is_format("image2") || std::string_view(file_->iformat->name).ends_with("_pipe"));
}

bool Decoder::is_live() const { return bytes_ ? !bytes_->can_seek() : duration() == 0; }

double Decoder::duration() const {
  if (stream().duration > 0) return static_cast<double>(stream().duration) * av_q2d(stream().time_base);
  return file_->duration > 0 ? static_cast<double>(file_->duration) / AV_TIME_BASE : 0;
}

std::int64_t Decoder::start_of(const AVStream& stream) const {
  return file_->start_time == AV_NOPTS_VALUE ? 0 : av_rescale_q(file_->start_time, {1, AV_TIME_BASE}, stream.time_base);
}

std::optional<double> Decoder::seconds_of(const AVFrame& picture) const {
  if (picture.best_effort_timestamp == AV_NOPTS_VALUE) return std::nullopt;
  return static_cast<double>(picture.best_effort_timestamp - start_of(stream())) * av_q2d(stream().time_base);
}

// Only where there is an index, as a search by time may land after the key frame.
void Decoder::seek(double seconds) {
  const auto time = start_of(stream()) + static_cast<std::int64_t>(seconds / av_q2d(stream().time_base));
  if (!is_live() && (is_format("matroska,webm") || is_format(kMp4)))
    avformat_seek_file(file_.get(), stream_, INT64_MIN, time, time, 0);
}

Packet Decoder::read_packet() {
  for (;;) {
    Packet packet(av_packet_alloc());
    const int result = av_read_frame(file_.get(), packet.get());
    checked(read_error_, "it cannot be read");
    if (result == AVERROR_EOF || (result < 0 && *reading_.is_stopped)) return nullptr;
    require_stream(result >= 0 || frames_ > 0 || !is_live() || !is_format(kMp4),
                   "an MP4 with its index at its end cannot be read from a pipe");
    if (result < 0) throw StreamError(text("it breaks off at ", reached_, " s (", error_words(result), ")"));
    if (packet->stream_index != stream_) {
      if (on_other_packet) on_other_packet(std::move(packet));
      continue;
    }
    if (!is_mp3_ || !bytes_->can_seek()) return packet;
    if (!is_padded(*packet, kAtEnd)) return link_end_ > 0 ? nullptr : std::move(packet);
    link_end_ = lseek(bytes_->descriptor(), 0, SEEK_CUR) - io_->pos + packet->pos + packet->size;
    return packet;
  }
}

bool Decoder::read_ahead() { return waiting_.emplace_back(read_packet()) != nullptr; }

Packet Decoder::next_packet() {
  if (waiting_.empty()) return read_packet();
  Packet packet = std::move(waiting_.front());
  waiting_.pop_front();
  return packet;
}

// MP3s that were joined are read one by one, each without its encoder's delay and padding. What else follows is tags.
bool Decoder::open_next_link() {
  const std::int64_t offset = std::exchange(link_end_, 0);
  if (offset == 0 || offset >= bytes_->size()) return false;
  try {
    open(offset);
    return true;
  } catch (const StreamError&) {
    checked(read_error_, "it cannot be read");
    return false;
  }
}

// A stream that is joined on the air starts with packets that make no sense, and an MP3 has tags among its frames.
void Decoder::accept(const AVFrame& frame) {
  if (const int error = std::exchange(decode_error_, 0); frames_ > 0 && (error < 0 || frame.decode_error_flags != 0)) {
    const std::string damage = text("it is damaged at ", std::round(100 * reached_) / 100, " s");
    require_stream(is_live() || is_mp3_ || error == 0, damage, " (", error_words(error), ")");
    reading_.warn(damage);
  }
  ++frames_;
  reached_ = is_sound() ? reached_ + static_cast<double>(frame.nb_samples) / frame.sample_rate
                        : seconds_of(frame).value_or(reached_);
}

Frame Decoder::next_frame() {
  for (Frame frame(av_frame_alloc()); file_;) {
    int result = avcodec_receive_frame(codec_.get(), frame.get());
    if (result == 0) {
      // Each link of a chain of Vorbis starts with a packet that only primes the decoder.
      if (codec_->codec_id == AV_CODEC_ID_VORBIS && frames_ > 0 && frame->pts < 0 && frame->pts != AV_NOPTS_VALUE)
        continue;
      accept(*frame);
      return frame;
    }
    if (result == AVERROR_EOF) {
      if (open_next_link()) continue;
      break;
    }
    if (result == AVERROR(EAGAIN)) {
      const Packet packet = next_packet();
      // A new link of a chain of Opus owes nothing to the last.
      if (packet && frames_ > 0 && is_format("ogg") && is_padded(*packet, kAtStart))
        avcodec_flush_buffers(codec_.get());
      result = avcodec_send_packet(codec_.get(), packet.get());
    }
    if (result < 0) decode_error_ = result;
  }
  if (frames_ == 0) checked(decode_error_, "it cannot be decoded");
  if (!file_ || is_live() || *reading_.is_stopped) return nullptr;
  const bool knows_duration = stream().duration > 0 || file_->nb_streams == 1;
  const double slack = is_sound() ? 0.5 : 0.5 + 2 / std::max(av_q2d(stream().avg_frame_rate), 0.1);
  if ((decode_error_ < 0 && !is_mp3_) ||
      (knows_duration && file_->duration_estimation_method != AVFMT_DURATION_FROM_BITRATE && frames_ > 0 &&
       reached_ + slack < duration())) {
    reading_.warn(text("it is cut short at ", std::round(100 * reached_) / 100, " s"));
  }
  return nullptr;
}

}  // namespace spectral::tool
