#include "file_names.h"

#include <algorithm>
#include <map>

#include "common.h"

namespace spectral::tool {

std::string extension_of(const std::string& name) {
  static const std::map<std::string, std::string> kSpellings{{"jpeg", "jpg"}, {"tiff", "tif"}, {"ndjson", "jsonl"}};
  const std::size_t dot = name.find_last_of("./");
  if (dot == std::string::npos || name[dot] != '.') return "";
  const std::string extension = adopt(g_ascii_strdown(name.c_str() + dot + 1, -1));
  return kSpellings.contains(extension) ? kSpellings.at(extension) : extension;
}

FileKind kind_of(const std::string& name) {
  static const std::pair<FileKind, std::string_view> kExtensions[] = {
      {FileKind::lossless_sound, " wav wave bwf rf64 w64 flac aif aiff aifc caf au snd sph "},
      {FileKind::sound, " mp3 mp2 ogg oga opus spx m4a m4b aac ac3 eac3 dts wma amr mka wv ape weba "},
      {FileKind::iq, " cu8 cs8 cs16 cf32 complex sigmf-meta sigmf-data sigmf "},
      {FileKind::video, " mp4 m4v mov mkv webm avi ts mts m2ts mpg mpeg ogv wmv flv 3gp mxf y4m h264 mjpeg gif "},
      {FileKind::picture, " png jpg tif bmp webp pgm ppm pbm pnm pam tga jp2 "}};
  const std::string word = " " + extension_of(name) + " ";
  for (const auto& [kind, extensions] : kExtensions) {
    if (extensions.find(word) != std::string_view::npos) return kind;
  }
  return FileKind::unknown;
}

bool is_path(const std::string& input) {
  const bool is_uri = input.find("://") != std::string::npos && gst_uri_is_valid(input.c_str()) != FALSE;
  return !is_uri && input != "-" && input != "mic" && input != "camera" && !input.starts_with("gst:");
}

bool is_naturally_before(const std::string& a, const std::string& b) {
  const auto key = [](const std::string& name) {
    constexpr std::size_t kDigits = 20;
    std::string padded;
    for (std::size_t at = 0; at < name.size();) {
      const std::size_t digits = std::strspn(name.c_str() + at, "0123456789");
      if (digits > 0) padded.append(kDigits - std::min(digits, kDigits), '0');
      padded.append(name, at, std::max<std::size_t>(digits, 1));
      at += std::max<std::size_t>(digits, 1);
    }
    return padded + '\0' + name;
  };
  return key(a) < key(b);
}

}  // namespace spectral::tool
