// Reads the taps in a sound file.
#include <endian.h>
#include <sndfile.h>

#include <algorithm>
#include <memory>
#include <optional>

#include "core/portable.h"
#include "files/table.h"
#include "spectral/require.h"

namespace spectral {
namespace {

using SoundFile = std::unique_ptr<SNDFILE, int (*)(SNDFILE*)>;

// The frames that libsndfile expects of a file of `length` bytes that starts with `bytes`, or SF_COUNT_MAX.
sf_count_t frames_at_length(std::string_view bytes, sf_count_t length) {
  struct Reader {
    std::string_view bytes;
    sf_count_t length;
    std::uint64_t at = 0;
  } reader{bytes, length};
  SF_VIRTUAL_IO access{.get_filelen = [](void* own) { return static_cast<Reader*>(own)->length; },
                       .seek = [](sf_count_t offset, int whence, void* own) -> sf_count_t {
                         Reader& in = *static_cast<Reader*>(own);
                         return static_cast<sf_count_t>(in.at = offset + (whence == SEEK_SET   ? 0
                                                                          : whence == SEEK_CUR ? in.at
                                                                                               : in.length));
                       },
                       .read = [](void* to, sf_count_t count, void* own) -> sf_count_t {
                         Reader& in = *static_cast<Reader*>(own);
                         const std::size_t got =
                             in.at < in.bytes.size() ? in.bytes.copy(static_cast<char*>(to), count, in.at) : 0;
                         in.at += got;
                         return static_cast<sf_count_t>(got);
                       },
                       .tell = [](void* own) { return static_cast<sf_count_t>(static_cast<Reader*>(own)->at); }};
  SF_INFO info{};
  return SoundFile(sf_open_virtual(&access, SFM_READ, &info, &reader), sf_close) ? info.frames : SF_COUNT_MAX;
}

// The frames that the header promises. libsndfile lowers that count to what a file holds, so it is asked about longer
// files. A count that grows with them is no promise: a writer that cannot seek puts 2 GiB or more there.
std::optional<sf_count_t> promised_frames(std::string_view bytes) {
  const sf_count_t frames = frames_at_length(bytes, std::ssize(bytes) + (1 << 29));
  if (frames == SF_COUNT_MAX || frames != frames_at_length(bytes, std::ssize(bytes) + (1 << 30))) return std::nullopt;
  return frames;
}

// wavenc ends a file with its tags, which pass for samples where the header has no length.
sf_count_t frames_before_tags(std::string_view bytes) {
  const std::size_t tags = bytes.rfind("LIST");
  if (tags == std::string_view::npos || bytes.size() - tags < 12 ||
      le32toh(load_as<std::uint32_t>(reinterpret_cast<const Byte*>(&bytes[tags + 4]))) != bytes.size() - tags - 8)
    return SF_COUNT_MAX;
  return frames_at_length(bytes.substr(0, tags), static_cast<sf_count_t>(tags));
}

// Ogg has its length in its last page, and Wave64 in a field that libsndfile passes over.
bool lacks_its_end(const SF_INFO& info, std::string_view bytes) {
  const int container = info.format & SF_FORMAT_TYPEMASK;
  if (container == SF_FORMAT_OGG) return info.frames == SF_COUNT_MAX;
  const std::uint64_t length = container == SF_FORMAT_W64 && bytes.size() >= 24
                                   ? le64toh(load_as<std::uint64_t>(reinterpret_cast<const Byte*>(&bytes[16])))
                                   : 0;
  return length > bytes.size() && length < bytes.size() + (1 << 29);
}

}  // namespace

Table sound_table(const std::string& path, std::string_view bytes) {
  SF_INFO info{};
  const SoundFile file(sf_open(path.c_str(), SFM_READ, &info), sf_close);
  require(file != nullptr, "it is neither a whole WAV nor a .npy file (", sf_strerror(nullptr), ")");
  require(!lacks_its_end(info, bytes), "it is cut short: its end is missing");
  constexpr auto kMost = static_cast<sf_count_t>(kMaxTableSide);
  require(info.frames <= kMost || info.frames == SF_COUNT_MAX, "it has ", info.frames, " taps, and the limit is ",
          kMost);
  const std::optional<sf_count_t> promised = promised_frames(bytes);
  const sf_count_t wanted = promised ? *promised : frames_before_tags(bytes);
  Table table{.columns = static_cast<std::size_t>(info.channels), .rate = info.samplerate};
  sf_count_t frames = 0;
  for (std::vector<float> frame(info.channels); frames < wanted && sf_readf_float(file.get(), frame.data(), 1) == 1;) {
    if (++frames > kMost) throw SettingsError(text("it has more taps than the limit of ", kMost));
    table.values.insert(table.values.end(), frame.begin(), frame.end());
  }
  require(!promised || frames == wanted, "it is cut short: it ends before its ", wanted, " taps do, after ", frames);
  require(frames > 0, "it is empty of taps");
  return table;
}

}  // namespace spectral
