// Raw audio caps and buffers, as libspectral takes them.
#pragma once

#include <spectral/recipe.h>

#include <gst/audio/audio.h>
#include <span>
#include <string>

#include "common/handles.h"

namespace spectral::gst {

std::string audio_caps();

// The caps are read field by field: GstAudioInfo would refuse more than two channels without a channel mask.
class AudioFormat {
 public:
  explicit AudioFormat(const GstCaps* caps);

  // Always interleaved and little-endian.
  const Signal& signal() const { return signal_; }
  // Bytes in one sample of all channels.
  std::int64_t stride() const { return std::int64_t{sample_bytes_} * signal_.channels; }
  std::byte silence() const { return signal_.format == SampleFormat::u8 ? std::byte{128} : std::byte{0}; }

  // Whether buffers hold the bytes of signal() as they are.
  bool is_native() const { return !planar_ && !big_endian_; }
  // The bytes of signal() that `buffer` stands for. Only native buffers may end inside a sample.
  std::int64_t size_of(GstBuffer* buffer) const;
  // Fills `to` with those bytes, from `first` on. Unless the buffer is native, they are whole samples.
  void convert(GstBuffer* buffer, const std::byte* data, std::int64_t first, std::span<std::byte> to) const;

  // The other way: a buffer with these caps, from one with the bytes of signal().
  Buffer restore(Buffer native) const;

  bool operator==(const AudioFormat&) const = default;

 private:
  GstAudioFormat name_ = GST_AUDIO_FORMAT_UNKNOWN;
  Signal signal_;
  int sample_bytes_ = 1;
  bool planar_ = false;
  bool big_endian_ = false;
};

}  // namespace spectral::gst
