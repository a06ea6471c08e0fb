#pragma once

#include "formats/ffmpeg.h"

namespace spectral::tool {

// Turns a track of sound into AAC, for a container that does not take its own codec.
class Transcoder {
 public:
  explicit Transcoder(const Origin::Track& track);

  // Its time base is that of the packets.
  const AVCodecContext& encoder() const { return *encoder_; }
  // The packets that are now complete. Null ends the track.
  std::vector<Packet> convert(const AVPacket* packet);

 private:
  void encode_samples(bool is_last, std::vector<Packet>& packets);
  void encode(const AVFrame* frame, std::vector<Packet>& packets) const;

  Codec decoder_;
  Owned<SwrContext, swr_free> converter_;  // It also holds the samples that do not yet fill a frame.
  Codec encoder_;
  std::int64_t next_time_ = AV_NOPTS_VALUE;
};

}  // namespace spectral::tool
