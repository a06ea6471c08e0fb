// WAV and FLAC, by libsndfile.
#include <map>

#include "channel_map.h"
#include "output/writers.h"

namespace spectral::tool {
namespace {

class SoundWriter final : public Writer {
 public:
  SoundWriter(Output& output, const InputInfo& stored, Warn warn)
      : output_(output), sound_(stored.sound), seconds_(stored.end - stored.start), warn_(std::move(warn)) {}

  void take(GstSample* sample) override {
    if (!file_) open(gst_sample_get_caps(sample));
    const Mapping mapping(gst_sample_get_buffer(sample));
    const GstAudioFormatInfo& format = sound_.format_info();
    const std::size_t count = mapping.bytes().size() / (format.width / 8);
    values_.resize(count);
    words_.resize(count);
    const bool is_float = GST_AUDIO_FORMAT_INFO_IS_FLOAT(&format);
    format.unpack_func(&format, GST_AUDIO_PACK_FLAG_TRUNCATE_RANGE,
                       is_float ? static_cast<void*>(values_.data()) : words_.data(), mapping.bytes().data(),
                       static_cast<int>(count));
    if (!is_float) std::ranges::transform(words_, values_.begin(), [](int word) { return word * 0x1p-31; });
    if (!sound_.is_stored_as_float) quantize();
    const auto items = static_cast<sf_count_t>(count);
    check((sound_.is_stored_as_float ? sf_write_double(file_.get(), values_.data(), items)
                                     : sf_write_int(file_.get(), words_.data(), items)) == items);
    bytes_ += items * sound_.stored_bits / 8;
    if (bytes_ > kMostWavBytes && is_limited_)
      throw FileError(output_.shown_name(), "it has outgrown a WAV file's 4 GiB");
  }

  // libFLAC writes its last block now, and libsndfile does not pass on a failure.
  void finish() override {
    errno = 0;
    const int result = sf_close(file_.release());
    require_system(result == 0 && errno != ENOSPC && errno != EFBIG && errno != EDQUOT, output_.shown_name());
    if (clipped_ > 0) {
      warn_(text(clipped_, " samples were clipped, by up to ", std::ceil(200 * std::log10(loudest_)) / 10,
                 " dB: a .wav with --depth float keeps them"));
    }
  }

 private:
  static constexpr std::int64_t kMostWavBytes = (std::int64_t{1} << 32) - (1 << 16);

  void check(bool worked) const {
    if (!worked) throw FileError(output_.shown_name(), sf_strerror(file_.get()));
  }

  // RF64 turns into a WAV of the extensible kind if it ends short enough. The plain kind is read more widely,
  // but for floats libsndfile gives it a chunk with the time of day.
  int wav_container() {
    const double expected = seconds_ * sound_.rate * sound_.channels * sound_.stored_bits / 8;
    is_limited_ = !sound_.is_stored_as_float && expected > 0 && expected < kMostWavBytes / 2.0;
    return !is_limited_ ? SF_FORMAT_RF64 : sound_.channel_mask != 0 ? SF_FORMAT_WAVEX : SF_FORMAT_WAV;
  }

  void open(const GstCaps* caps) {
    const GstStructure* const fields = gst_caps_get_structure(caps, 0);
    const int input_channels = sound_.channels;
    gst_structure_get_int(fields, "channels", &sound_.channels);
    sound_.format = gst_audio_format_from_string(gst_structure_get_string(fields, "format"));
    if (sound_.channels != input_channels) sound_.channel_mask = 0;
    const bool is_flac = output_.target().format == "flac";
    if (is_flac && (sound_.channels > 8 || sound_.rate > 655350))
      throw FileError(output_.shown_name(), "FLAC has at most 8 channels at 655350 Hz: write a .wav");
    if (is_flac && sound_.stored_bits > 24) {
      warn_("its samples become 24-bit integers, as FLAC has no wider ones");
      sound_.stored_bits = 24;
      sound_.is_stored_as_float = false;
    }
    const std::map<int, int> integers{{8, is_flac ? SF_FORMAT_PCM_S8 : SF_FORMAT_PCM_U8},
                                      {16, SF_FORMAT_PCM_16},
                                      {24, SF_FORMAT_PCM_24},
                                      {32, SF_FORMAT_PCM_32}};
    const int subtype = !sound_.is_stored_as_float ? integers.at(sound_.stored_bits)
                        : sound_.stored_bits == 64 ? SF_FORMAT_DOUBLE
                                                   : SF_FORMAT_FLOAT;
    SF_INFO header{0, sound_.rate, sound_.channels, (is_flac ? SF_FORMAT_FLAC : wav_container()) | subtype};
    file_.reset(sf_open_fd(dup(output_.file().descriptor()), SFM_WRITE, &header, SF_TRUE));
    check(file_ != nullptr);
    sf_command(file_.get(), SFC_RF64_AUTO_DOWNGRADE, nullptr, SF_TRUE);
    std::vector<int> map;
    for (std::size_t bit = 0; bit < kMaskChannels.size(); ++bit) {
      if ((sound_.channel_mask >> bit & 1) != 0) map.push_back(kMaskChannels[bit]);
    }
    if (std::ssize(map) == sound_.channels)
      sf_command(file_.get(), SFC_SET_CHANNEL_MAP_INFO, map.data(), static_cast<int>(sizeof(int) * map.size()));
  }

  // libsndfile would scale by one step less than it does when it reads, or else round down.
  void quantize() {
    const double steps = std::ldexp(1, sound_.stored_bits - 1);
    std::ranges::transform(values_, words_.begin(), [&](double value) {
      const double rounded = std::isnan(value) ? 0 : std::nearbyint(value * steps);
      if (std::abs(rounded) > steps) ++clipped_;
      loudest_ = std::max(loudest_, std::abs(value));
      return static_cast<int>(std::clamp(rounded, -steps, steps - 1) * (0x1p31 / steps));
    });
  }

  Output& output_;
  SoundInfo sound_;
  double seconds_;
  Warn warn_;
  Owned<SNDFILE, sf_close> file_;
  bool is_limited_ = false;
  std::int64_t bytes_ = 0;
  std::vector<double> values_;
  std::vector<int> words_;
  std::int64_t clipped_ = 0;
  double loudest_ = 0;
};

}  // namespace

std::shared_ptr<Writer> sound_writer(Output& output, const InputInfo& stored, Warn warn) {
  return std::make_shared<SoundWriter>(output, stored, std::move(warn));
}

}  // namespace spectral::tool
