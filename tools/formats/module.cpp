#include <tiffio.h>
#include <zip.h>

#include "file_names.h"
#include "formats/decoder.h"
#include "formats/picture_carrier.h"

namespace spectral::tool {
namespace {

std::unique_ptr<Reader> open_media(const std::string& name, const Reading& reading) {
  const std::string extension =
      is_path(name) && g_file_test(name.c_str(), G_FILE_TEST_IS_REGULAR) != FALSE ? extension_of(name) : "";
  std::unique_ptr<Reader> reader = extension == "tif"                         ? open_tiff(name, reading)
                                   : extension == "ogg" || extension == "oga" ? open_vorbis(name)
                                                                              : nullptr;
  if (reader) return reader;
  auto decoder = std::make_unique<Decoder>(name, reading);
  require_stream(
      decoder->codec().codec_id != AV_CODEC_ID_TIFF,
      extension == "tif" ? "it is damaged or cut short" : "it is a TIFF, which is read only from a file named .tif");
  return decoder->is_sound() ? read_sound(std::move(decoder)) : read_pictures(std::move(decoder), reading);
}

// Members are stored as they are: floats hardly compress.
void write_zip(const std::string& path, const std::vector<ZipMember>& members) {
  Owned<zip_t, zip_discard> archive(zip_open(path.c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr));
  require_stream(archive != nullptr, "no archive can be made there");
  for (const ZipMember& member : members) {
    zip_source_t* const source = zip_source_file(archive.get(), member.path.c_str(), 0, -1);
    const zip_int64_t index = source != nullptr ? zip_file_add(archive.get(), member.name.c_str(), source, 0) : -1;
    if (index < 0) throw StreamError(zip_strerror(archive.get()));
    zip_set_file_compression(archive.get(), index, ZIP_CM_STORE, 0);
  }
  if (zip_close(archive.get()) != 0) throw StreamError(zip_strerror(archive.get()));
  static_cast<void>(archive.release());
}

std::string library_versions() {
  const AVCodec* const encoder = avcodec_find_encoder(AV_CODEC_ID_H264);
  return text("FFmpeg ", av_version_info(), ", with ", encoder != nullptr ? encoder->name : "no encoder", " for H.264");
}

}  // namespace
}  // namespace spectral::tool

extern "C" SPECTRAL_API const spectral::tool::Formats* spectral_formats() {
  using namespace spectral::tool;
  static const Formats kFormats{open_media,     resampled,  with_soundtrack, read_sigmf,      sigmf_metadata,
                                encode_picture, open_video, write_zip,       library_versions};
  av_log_set_level(AV_LOG_QUIET);
  TIFFSetWarningHandler(nullptr);
  TIFFSetErrorHandler(nullptr);
  return &kFormats;
}
