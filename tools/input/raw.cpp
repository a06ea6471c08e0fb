// Samples with no header.
#include <map>

#include "file_names.h"
#include "formats/module.h"
#include "input/byte_source.h"
#include "input/readers.h"

namespace spectral::tool {
namespace {

class RawReader final : public Reader {
 public:
  RawReader(const RawFile& file, const Reading& reading) : bytes_(file.name, reading.is_stopped), warn_(reading.warn) {
    info_.sound = file.sound;
    info_.is_live = !bytes_.can_seek();
    info_.end = static_cast<double>(samples()) / file.sound.rate;
  }

  std::int64_t skip(std::int64_t wanted) override {
    return wanted < samples() && lseek(bytes_.descriptor(), wanted * info_.sound.stride(), SEEK_SET) >= 0 ? wanted : 0;
  }

  Buffer read() override {
    const std::int64_t stride = info_.sound.stride();
    const std::int64_t room = kPieceBytes / stride * stride;
    return filled_buffer(room, [&](std::byte* to) {
      std::int64_t count = 0;
      std::int64_t more = 0;
      do {
        more = bytes_.read(to + count, room - count);
        require_stream(more >= 0, std::strerror(errno));
      } while ((count += more) % stride != 0 && more > 0);
      if (count % stride != 0)
        warn_(text("it ends ", count % stride, " bytes into a sample of ", stride, " bytes: check its format"));
      return count / stride * stride;
    });
  }

 private:
  std::int64_t samples() const { return bytes_.can_seek() ? bytes_.size() / info_.sound.stride() : 0; }

  ByteSource bytes_;
  Warn warn_;
};

// From SigMF's name for a format, such as "ci16_le".
SoundInfo raw_sound(const std::string& datatype, int channels) {
  static const std::map<std::string, std::string> kFormats{{"u8", "U8"},   {"i8", "S8"},   {"i16", "S16"},
                                                           {"i32", "S32"}, {"f32", "F32"}, {"f64", "F64"}};
  const bool iq = datatype.starts_with('c');
  const auto known =
      iq || datatype.starts_with('r') ? kFormats.find(datatype.substr(1, datatype.find('_') - 1)) : kFormats.end();
  require_stream(known != kFormats.end(), "its datatype ", datatype, " is none of u8, i8, i16, i32, f32 and f64");
  require_stream(channels >= 1 && channels <= 512, "it has ", channels, " channels, and the limits are 1 and 512");
  const char* const order = known->first.ends_with('8') ? "" : datatype.ends_with("_be") ? "BE" : "LE";
  SoundInfo sound{.format = gst_audio_format_from_string((known->second + order).c_str()),
                  .channels = iq ? 2 * channels : channels,
                  .is_stored_as_float = known->first.starts_with('f'),
                  .iq = iq};
  sound.stored_bits = sound.format_info().width;
  return sound;
}

}  // namespace

bool is_raw(const std::string& name, const Reading& reading) {
  return !reading.iq_format.empty() || (is_path(name) && kind_of(name) == FileKind::iq);
}

RawFile describe_raw(const std::string& name, const Reading& reading) {
  static const std::map<std::string, std::string> kDatatypes{
      {"cu8", "cu8"}, {"cs8", "ci8"}, {"cs16", "ci16_le"}, {"cf32", "cf32_le"}, {"complex", "cf32_le"}};
  const std::string format = reading.iq_format.empty() ? extension_of(name) : reading.iq_format;
  require_stream(format != "sigmf", "it is a SigMF archive: unpack it with tar, and name its .sigmf-meta");
  const Recording recording = kDatatypes.contains(format) ? Recording{.data = name, .datatype = kDatatypes.at(format)}
                                                          : formats().read_sigmf(name, reading);
  const double rate = reading.rate_or(recording.rate);
  require_usage(rate != 0, "it does not say its sample rate: give one, such as --rate 2.048M");
  require_stream(rate >= 1 && rate <= G_MAXINT, "its rate is ", rate, " Hz, and the limits are 1 and ", G_MAXINT);
  RawFile file{recording.data, raw_sound(recording.datatype, recording.channels)};
  file.sound.rate = static_cast<int>(std::lround(rate));
  file.sound.center_frequency = recording.center_frequency;
  file.sound.raw_file = is_path(recording.data) ? recording.data : "";
  file.sound.datatype = recording.datatype;
  if (std::abs(file.sound.rate - rate) > 1e-7 * rate)
    reading.warn(text("its rate of ", rate, " Hz is taken as ", file.sound.rate));
  return file;
}

std::unique_ptr<Reader> open_raw(const RawFile& file, const Reading& reading) {
  return std::make_unique<RawReader>(file, reading);
}

}  // namespace spectral::tool
