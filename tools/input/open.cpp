// Picks the reader for an input.
#include "file_names.h"
#include "formats/module.h"
#include "input/readers.h"

namespace spectral::tool {
namespace {

std::unique_ptr<Reader> open_whole(const Names& names, const Reading& reading) {
  const std::string& name = names.front();
  if (const std::string elements = source_elements(name); !elements.empty()) return open_elements(elements, reading);
  if (is_raw(name, reading)) return open_raw(describe_raw(name, reading), reading);
  const FileKind kind = is_path(name) ? kind_of(name) : FileKind::unknown;
  if (kind == FileKind::picture) return open_sequence(names, reading);
  std::unique_ptr<Reader> reader = kind == FileKind::lossless_sound ? open_sound_file(name, reading) : nullptr;
  if (!reader) reader = formats().open(name, reading);
  const InputInfo& info = reader->info();
  require_stream(reading.rate < 0 || (info.is_sound && reading.rate == info.sound.rate),
                 "it has a rate of its own: --rate is for raw IQ and for still pictures",
                 info.is_sound ? text(", and --resample changes its ", info.sound.rate, " Hz") : "");
  return reader;
}

}  // namespace

std::unique_ptr<Reader> open_input(const Names& names, const Reading& reading) {
  std::unique_ptr<Reader> reader = excerpt(open_whole(names, reading), reading);
  if (!reader->info().is_sound) {
    require_stream(reading.takes_pictures, "it holds no sound, only pictures");
    return reader;
  }
  require_stream(reading.takes_sound, "it holds no pictures, only sound");
  const SoundInfo sound = reader->info().sound;
  if ((reading.new_rate != 0 && reading.new_rate != sound.rate) || (reading.as_speech && sound.channels > 2))
    reader = formats().resample(std::move(reader), reading);
  if (reading.length > 0) reader = with_length(std::move(reader), reading);
  if (reading.videos > 0 && !reading.is_iq) reader = formats().with_soundtrack(std::move(reader), reading);
  return reading.as_floats && !sound.iq ? as_floats(std::move(reader)) : std::move(reader);
}

}  // namespace spectral::tool
