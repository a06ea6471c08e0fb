// Ogg Vorbis, by its own library: FFmpeg misjudges the length of a link that fits one page.
#define OV_EXCLUDE_STATIC_CALLBACKS
#include <vorbis/vorbisfile.h>

#include "formats/decoder.h"

namespace spectral::tool {
namespace {

// For three to eight channels: where each of a WAV file's lies in Vorbis, and their mask.
struct Surround {
  int order[8];
  std::uint64_t mask;
};

constexpr Surround kSurrounds[] = {{{0, 2, 1}, AV_CH_LAYOUT_SURROUND},
                                   {{0, 1, 2, 3}, AV_CH_LAYOUT_QUAD},
                                   {{0, 2, 1, 3, 4}, AV_CH_LAYOUT_5POINT0_BACK},
                                   {{0, 2, 1, 5, 3, 4}, AV_CH_LAYOUT_5POINT1_BACK},
                                   {{0, 2, 1, 6, 5, 3, 4}, AV_CH_LAYOUT_6POINT1},
                                   {{0, 2, 1, 7, 5, 6, 3, 4}, AV_CH_LAYOUT_7POINT1}};

class VorbisFile final : public Reader {
 public:
  bool open(const std::string& name) {
    if (ov_fopen(name.c_str(), &state_) != 0) return false;
    file_.reset(&state_);
    SoundInfo& sound = info_.sound;
    sound = {.rate = static_cast<int>(ov_info(&state_, 0)->rate), .channels = ov_info(&state_, 0)->channels};
    for (int link = 1; link < ov_streams(&state_); ++link)
      require_same_sound(sound, ov_info(&state_, link)->channels, ov_info(&state_, link)->rate);
    if (sound.channels >= 3 && sound.channels <= 8) surround_ = &kSurrounds[sound.channels - 3];
    if (surround_ != nullptr) sound.channel_mask = surround_->mask;
    info_.end = ov_time_total(&state_, -1);
    // It has opened past a first link of one page.
    if (ov_pcm_tell(&state_) != 0) ov_pcm_seek(&state_, 0);
    return true;
  }

  std::int64_t skip(std::int64_t samples) override {
    if (samples >= ov_pcm_total(&state_, -1)) return 0;
    require_stream(ov_pcm_seek(&state_, samples) == 0, "it is damaged");
    return position_ = samples;
  }

  Buffer read() override {
    const int channels = info_.sound.channels;
    const std::int64_t room = kPieceBytes / info_.sound.stride();
    return filled_buffer(kPieceBytes, [&](std::byte* bytes) {
      auto* to = reinterpret_cast<float*>(bytes);
      std::int64_t count = 0;
      for (std::int64_t more = 1; more > 0 && count < room; count += more) {
        float** planes = nullptr;
        more = ov_read_float(&state_, &planes, static_cast<int>(room - count), nullptr);
        if (more < 0) {
          throw StreamError(text("at ", std::round(100 * ov_time_tell(&state_)) / 100,
                                 " s it is damaged, or joins two streams of the same serial number"));
        }
        for (std::int64_t at = 0; at < more; ++at) {
          for (int channel = 0; channel < channels; ++channel)
            *to++ = planes[surround_ != nullptr ? surround_->order[channel] : channel][at];
        }
      }
      position_ += count;
      require_stream(count > 0 || position_ >= ov_pcm_total(&state_, -1),
                     "it is damaged: some of its samples are missing");
      return count * info_.sound.stride();
    });
  }

 private:
  OggVorbis_File state_{};
  Owned<OggVorbis_File, ov_clear> file_;
  const Surround* surround_ = nullptr;
  std::int64_t position_ = 0;
};

}  // namespace

std::unique_ptr<Reader> open_vorbis(const std::string& name) {
  auto file = std::make_unique<VorbisFile>();
  return file->open(name) ? std::move(file) : nullptr;
}

}  // namespace spectral::tool
