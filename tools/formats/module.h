// All that needs FFmpeg and the libraries of other formats. It is a module of its own, as they take longer to load
// than a short WAV file takes to analyse.
#pragma once

#include "input/reader.h"

namespace spectral::tool {

// What SigMF's metadata says.
struct Recording {
  std::string data;      // The file of samples.
  std::string datatype;  // Such as "cf32_le".
  int channels = 1;
  double rate = 0;
  double center_frequency = 0;
};

// A signal that stands out for a while. In seconds, Hz and dB.
struct Burst {
  double start;
  double end;
  int channel;
  double center;
  double bandwidth;
  float snr;
};

// How pictures are to be written.
struct Encoding {
  std::string format;   // An extension.
  std::string codec{};  // FFmpeg's name for a video encoder, or nothing for the usual one.
  std::shared_ptr<Origin> origin{};
  bool is_drawn = true;  // Or else they are the origin's own pictures, and are stored as those were.
  double start = 0;      // The time at which a video begins.
  Warn warn{};
};

class VideoEncoder {
 public:
  virtual ~VideoEncoder() = default;
  virtual void add(GstSample* picture) = 0;
  virtual void finish() = 0;
};

struct ZipMember {
  std::string name;
  std::string path;
};

// These throw StreamError.
struct Formats {
  // A file, standard input or a URI.
  std::unique_ptr<Reader> (*open)(const std::string& name, const Reading& reading);
  std::unique_ptr<Reader> (*resample)(std::unique_ptr<Reader> input, const Reading& reading);
  // Sound whose `pictures.origin` gets a copy of it, for `reading.videos`.
  std::unique_ptr<Reader> (*with_soundtrack)(std::unique_ptr<Reader> input, const Reading& reading);
  Recording (*read_sigmf)(const std::string& name, const Reading& reading);
  // The text of a .sigmf-meta, with an annotation for each burst.
  std::string (*sigmf_metadata)(const SoundInfo& sound, std::vector<Burst> bursts);
  // The bytes of a file.
  std::string (*encode_picture)(GstSample* picture, const Encoding& encoding);
  std::unique_ptr<VideoEncoder> (*open_video)(const std::string& path, const Encoding& encoding);
  void (*write_zip)(const std::string& path, const std::vector<ZipMember>& members);
  std::string (*versions)();
};

// Loads the module on first use.
const Formats& formats();

}  // namespace spectral::tool
