// FFmpeg's headers and handles, and the parts of the module.
#pragma once

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/imgutils.h>
#include <libavutil/opt.h>
#include <libavutil/pixdesc.h>
#include <libswresample/swresample.h>
#include <libswscale/swscale.h>
}

#include <deque>
#include <mutex>

#include "formats/module.h"

namespace spectral::tool {

using Frame = Owned<AVFrame, av_frame_free>;
using Packet = Owned<AVPacket, av_packet_free>;
using Codec = Owned<AVCodecContext, avcodec_free_context>;

inline std::string error_words(int code) {
  char words[AV_ERROR_MAX_STRING_SIZE] = "";
  av_strerror(code, words, sizeof words);
  return words;
}

// Passes on a result that is no error.
inline int checked(int result, const char* failure) {
  if (result < 0) throw StreamError(text(failure, " (", error_words(result), ")"));
  return result;
}

struct Origin {
  struct Track {
    Owned<AVCodecParameters, avcodec_parameters_free> parameters;
    AVRational time_base;
    std::string language;
  };

  AVPixelFormat stored = AV_PIX_FMT_NONE;
  Frame properties{av_frame_alloc()};  // The first picture's colours and profile.
  std::vector<Track> tracks;           // Of sound.

  // A queue for each video that is written. Packets are numbered by track, and timed from the file's start.
  std::mutex mutex;
  std::deque<std::deque<Packet>> queues;
  std::size_t listeners = 0;

  AVCodecParameters& add_track(AVRational time_base, const char* language = "") {
    tracks.push_back({decltype(Track::parameters)(avcodec_parameters_alloc()), time_base, language});
    return *tracks.back().parameters;
  }
  void add_sound(const AVPacket& packet) {
    const std::scoped_lock lock(mutex);
    for (std::deque<Packet>& queue : queues) queue.emplace_back(av_packet_clone(&packet));
  }
  std::size_t listen() {
    const std::scoped_lock lock(mutex);
    return listeners++;
  }
  std::deque<Packet> take_sound(std::size_t listener) {
    const std::scoped_lock lock(mutex);
    return std::exchange(queues.at(listener), {});
  }
};

std::unique_ptr<Reader> resampled(std::unique_ptr<Reader> input, const Reading& reading);
std::unique_ptr<Reader> with_soundtrack(std::unique_ptr<Reader> input, const Reading& reading);
std::string sigmf_metadata(const SoundInfo& sound, std::vector<Burst> bursts);
Recording read_sigmf(const std::string& name, const Reading& reading);
std::string encode_picture(GstSample* picture, const Encoding& encoding);
std::unique_ptr<VideoEncoder> open_video(const std::string& path, const Encoding& encoding);

// FFmpeg's interleaved formats, in the order of its enumeration.
constexpr GstAudioFormat kSampleFormats[] = {GST_AUDIO_FORMAT_U8, GST_AUDIO_FORMAT_S16LE, GST_AUDIO_FORMAT_S32LE,
                                             GST_AUDIO_FORMAT_F32LE, GST_AUDIO_FORMAT_F64LE};

}  // namespace spectral::tool
