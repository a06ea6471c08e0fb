// An input, as the buffers that the elements take.
#pragma once

#include <gst/audio/audio.h>
#include <gst/video/video.h>

#include <atomic>

#include "common.h"

namespace spectral::tool {

// How an input is to be read.
struct Reading {
  bool takes_sound = true;
  bool takes_pictures = false;
  bool prefers_pictures = false;  // Of a file that has both.
  double start = 0;               // The excerpt, in seconds.
  double end = HUGE_VAL;
  std::string iq_format{};  // For a name that does not say.
  bool is_iq = false;       // As the user says, whatever the file.
  double rate = -1;         // Of raw IQ or of a sequence, if it is given.

  int new_rate = 0;        // To resample to.
  bool as_speech = false;  // Resampled sound becomes one channel of 16 bits, and so does surround sound.
  double length = 0;       // In seconds, to pad or cut to.
  bool as_floats = false;

  bool as_rgb = false;        // Pictures in YUV become RGB, whose components are all alike.
  bool fills_range = false;   // A still picture is shifted up into the bits that it leaves unused.
  std::ptrdiff_t videos = 0;  // Among the outputs. A video's sound is kept for each.
  GstVideoFormat pixel_format = GST_VIDEO_FORMAT_UNKNOWN;

  int threads = 1;
  const std::atomic<bool>* is_stopped = nullptr;  // Ends the input, even one that is being waited for.
  Warn warn{};

  double rate_or(double otherwise) const { return rate >= 0 ? rate : otherwise; }
};

struct SoundInfo {
  GstAudioFormat format = GST_AUDIO_FORMAT_F32LE;
  int rate = 0;
  int channels = 0;
  int stored_bits = 32;  // As the file has them.
  bool is_stored_as_float = true;
  std::uint64_t channel_mask = 0;  // As in a WAV file.
  bool iq = false;
  double center_frequency = 0;
  std::string raw_file{};  // The file, if it has nothing but these samples,
  std::string datatype{};  // and SigMF's name for them.

  const GstAudioFormatInfo& format_info() const { return *gst_audio_format_get_info(format); }
  std::int64_t stride() const { return std::int64_t{channels} * format_info().width / 8; }
  std::int64_t samples_in(double seconds) const { return std::llround(std::min(seconds * rate, 1e18)); }
};

// What an encoder needs to write pictures as they were stored, and their sound.
struct Origin;

struct PicturesInfo {
  std::shared_ptr<GstCaps> caps;
  GstVideoInfo video{};
  bool is_still = false;   // From files of one picture each.
  std::size_t stills = 0;  // How many, in a sequence that is read whole.
  int unused_bits = 0;     // At the top of a still picture's 16.
  bool is_gray_as_rgb = false;
  std::shared_ptr<Origin> origin{};
};

struct InputInfo {
  bool is_sound = true;
  SoundInfo sound{};
  PicturesInfo pictures{};
  double start = 0;      // In seconds.
  double end = 0;        // 0 if it is not known.
  bool is_live = false;  // It has no end of its own to wait for.
};

class Reader {
 public:
  Reader() = default;
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  virtual ~Reader() = default;

  const InputInfo& info() const { return info_; }
  // Whole samples of all channels, or a picture with its time. Null at the end.
  virtual Buffer read() = 0;
  // Before the first read: passes over as many of `samples` as it can without reading them, and says how many.
  virtual std::int64_t skip(std::int64_t /*samples*/) { return 0; }

 protected:
  InputInfo info_;
};

// Sound is read in pieces that fit the cache.
constexpr std::int64_t kPieceBytes = 128 << 10;

// A buffer of up to `bytes`. `fill` takes their address, and says how many it has written. Null for none.
template <class Fill>
Buffer filled_buffer(std::int64_t bytes, const Fill& fill) {
  Buffer buffer(gst_buffer_new_allocate(nullptr, bytes, nullptr));
  bytes = fill(Mapping(buffer.get(), GST_MAP_WRITE).writable());
  if (bytes <= 0) return nullptr;
  gst_buffer_set_size(buffer.get(), bytes);
  return buffer;
}

// `names` are one input, or still pictures in order.
std::unique_ptr<Reader> open_input(const Names& names, const Reading& reading);

}  // namespace spectral::tool
