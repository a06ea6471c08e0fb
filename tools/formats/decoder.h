// One stream of a file, a pipe or a URI, frame by frame.
#pragma once

#include <optional>

#include "formats/ffmpeg.h"
#include "input/byte_source.h"

namespace spectral::tool {

class Decoder {
 public:
  Decoder(const std::string& name, const Reading& reading);

  const AVFormatContext& file() const { return *file_; }
  const AVStream& stream() const { return *file_->streams[stream_]; }
  const AVCodecContext& codec() const { return *codec_; }
  bool is_sound() const { return codec_->codec_type == AVMEDIA_TYPE_AUDIO; }
  bool is_still() const;
  bool is_live() const;
  // In seconds. 0 if it is not known.
  double duration() const;
  // Where the file's times start, in the time base of `stream`.
  std::int64_t start_of(const AVStream& stream) const;
  std::optional<double> seconds_of(const AVFrame& picture) const;

  // Goes to a key frame at or before that time, if it can.
  void seek(double seconds);
  // Null at the end.
  Frame next_frame();
  // Reads on to the stream's next packet, which waits to be decoded. False at the end.
  bool read_ahead();

  // Is given the packets of the other streams.
  std::function<void(Packet)> on_other_packet;

 private:
  static void free_io(AVIOContext* io);

  std::string given_name() const;
  void open(std::int64_t offset);
  void open_bytes(AVFormatContext& file, std::int64_t offset);
  void open_codec();
  bool is_format(std::string_view name) const { return name == file_->iformat->name; }
  Packet read_packet();
  Packet next_packet();
  bool open_next_link();
  void accept(const AVFrame& frame);

  std::string name_;
  Reading reading_;
  std::optional<ByteSource> bytes_;
  int read_error_ = 0;
  bool is_mp3_ = false;
  Owned<AVIOContext, free_io> io_;
  Owned<AVFormatContext, avformat_close_input> file_;
  int stream_ = -1;
  Codec codec_;
  std::deque<Packet> waiting_;

  std::int64_t link_end_ = 0;  // The byte after the padding that ends an MP3, once that has come.
  std::int64_t frames_ = 0;
  double reached_ = 0;    // In seconds.
  int decode_error_ = 0;  // Since the last frame.
};

// Null for any other file.
std::unique_ptr<Reader> open_vorbis(const std::string& name);
// For the later parts of a sound that began as `first`.
void require_same_sound(const SoundInfo& first, int channels, std::int64_t rate);
std::unique_ptr<Reader> read_sound(std::unique_ptr<Decoder> decoder);
std::unique_ptr<Reader> read_pictures(std::unique_ptr<Decoder> decoder, const Reading& reading);

}  // namespace spectral::tool
