// Lossless sound, by libsndfile. It opens a file many times faster than FFmpeg.
#include <algorithm>

#include "channel_map.h"
#include "input/byte_source.h"
#include "input/readers.h"

namespace spectral::tool {
namespace {

SoundInfo stored_as(int subtype) {
  const auto integers = [](GstAudioFormat format, int bits) {
    return SoundInfo{.format = format, .stored_bits = bits, .is_stored_as_float = false};
  };
  switch (subtype) {
    case SF_FORMAT_PCM_U8: return integers(GST_AUDIO_FORMAT_U8, 8);
    case SF_FORMAT_PCM_S8: return integers(GST_AUDIO_FORMAT_S16LE, 8);
    case SF_FORMAT_ALAC_20:
    case SF_FORMAT_ALAC_24:
    case SF_FORMAT_DWVW_24:
    case SF_FORMAT_PCM_24: return integers(GST_AUDIO_FORMAT_S32LE, 24);
    case SF_FORMAT_ALAC_32:
    case SF_FORMAT_PCM_32: return integers(GST_AUDIO_FORMAT_S32LE, 32);
    case SF_FORMAT_FLOAT: return {};
    case SF_FORMAT_DOUBLE: return {.format = GST_AUDIO_FORMAT_F64LE, .stored_bits = 64};
    default: return integers(GST_AUDIO_FORMAT_S16LE, 16);
  }
}

class SoundFile final : public Reader {
 public:
  SoundFile(const std::string& name, const Reading& reading) : bytes_(name, reading.is_stopped), warn_(reading.warn) {
    // It closes the descriptor even where it fails.
    file_.reset(sf_open_fd(dup(bytes_.descriptor()), SFM_READ, &header_, SF_TRUE));
    if (!is_readable()) return;
    info_.sound = stored_as(header_.format & SF_FORMAT_SUBMASK);
    info_.sound.rate = header_.samplerate;
    info_.sound.channels = header_.channels;
    info_.sound.channel_mask = channel_mask();
    info_.end = static_cast<double>(header_.frames) / header_.samplerate;
  }

  // It stops at the first link of a chain of lossy streams, and believes a header that gives no length.
  bool is_readable() const {
    return file_ && header_.frames > 0 && header_.frames != SF_COUNT_MAX &&
           (header_.format & SF_FORMAT_TYPEMASK) != SF_FORMAT_OGG &&
           (header_.format & SF_FORMAT_SUBMASK) < SF_FORMAT_MPEG_LAYER_I;
  }

  std::int64_t skip(std::int64_t samples) override {
    if (header_.seekable == 0 || samples >= header_.frames) return 0;
    require_stream(sf_seek(file_.get(), samples, SEEK_SET) == samples, "it is damaged: ", sf_strerror(file_.get()));
    return position_ = samples;
  }

  Buffer read() override {
    const std::int64_t stride = info_.sound.stride();
    const std::int64_t wanted = std::min(kPieceBytes / stride, header_.frames - position_);
    if (wanted == 0) {
      if (lacks_data()) warn_(text("it is cut short: its header promises more than its ", info_.end, " s"));
      return nullptr;
    }
    return filled_buffer(wanted * stride, [&](std::byte* to) {
      const std::int64_t count = read_samples(to, wanted);
      position_ += count;
      require_stream(count == wanted && sf_error(file_.get()) == 0, "it is damaged or cut short by ",
                     static_cast<double>(position_) / header_.samplerate, " of its ", info_.end, " s");
      return count * stride;
    });
  }

 private:
  std::int64_t read_samples(std::byte* to, std::int64_t count) const {
    switch (info_.sound.format) {
      case GST_AUDIO_FORMAT_U8: return sf_read_raw(file_.get(), to, count * header_.channels) / header_.channels;
      case GST_AUDIO_FORMAT_S16LE: return sf_readf_short(file_.get(), reinterpret_cast<short*>(to), count);
      case GST_AUDIO_FORMAT_S32LE: return sf_readf_int(file_.get(), reinterpret_cast<int*>(to), count);
      case GST_AUDIO_FORMAT_F32LE: return sf_readf_float(file_.get(), reinterpret_cast<float*>(to), count);
      default: return sf_readf_double(file_.get(), reinterpret_cast<double*>(to), count);
    }
  }

  std::uint64_t channel_mask() const {
    std::vector<int> map(header_.channels);
    sf_command(file_.get(), SFC_GET_CHANNEL_MAP_INFO, map.data(), static_cast<int>(sizeof(int) * map.size()));
    std::uint64_t mask = 0;
    for (const int channel : map) {
      const std::uint64_t bit = 1U << (std::ranges::find(kMaskChannels, channel) - kMaskChannels.begin());
      if (bit >> kMaskChannels.size() != 0 || bit <= mask) return 0;
      mask |= bit;
    }
    return mask;
  }

  // A writer that cannot seek gives a length of about 2 GiB or more, which promises nothing.
  bool lacks_data() const {
    SF_CHUNK_INFO chunk{.id = "data", .id_size = 4};
    SF_CHUNK_ITERATOR* const found = sf_get_chunk_iterator(file_.get(), &chunk);
    return found != nullptr && sf_get_chunk_size(found, &chunk) == 0 && chunk.datalen > bytes_.size() &&
           chunk.datalen < 0x7f000000;
  }

  ByteSource bytes_;
  Warn warn_;
  SF_INFO header_{};
  Owned<SNDFILE, sf_close> file_;
  std::int64_t position_ = 0;
};

}  // namespace

std::unique_ptr<Reader> open_sound_file(const std::string& name, const Reading& reading) {
  if (g_file_test(name.c_str(), G_FILE_TEST_IS_REGULAR) == FALSE) return nullptr;
  auto file = std::make_unique<SoundFile>(name, reading);
  return file->is_readable() ? std::move(file) : nullptr;
}

}  // namespace spectral::tool
