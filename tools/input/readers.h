// The readers that open_input() puts together.
#pragma once

#include "files/table.h"
#include "input/reader.h"

namespace spectral::tool {

// By libsndfile. Null for a file that it does not read in full.
std::unique_ptr<Reader> open_sound_file(const std::string& name, const Reading& reading);

// Samples with no header: raw IQ, or the data of a SigMF recording.
struct RawFile {
  std::string name;
  SoundInfo sound;
};
bool is_raw(const std::string& name, const Reading& reading);
RawFile describe_raw(const std::string& name, const Reading& reading);
std::unique_ptr<Reader> open_raw(const RawFile& file, const Reading& reading);

// The GStreamer elements that `mic`, `camera` or `gst:...` stand for, or nothing.
std::string source_elements(const std::string& name);
std::unique_ptr<Reader> open_elements(const std::string& elements, const Reading& reading);

// Pictures a second, unless the rate is given.
constexpr double kSequenceRate = 25;
std::unique_ptr<Reader> open_sequence(const Names& names, const Reading& reading);

// The part of an input from `reading.start` to `reading.end`.
std::unique_ptr<Reader> excerpt(std::unique_ptr<Reader> input, const Reading& reading);
// Sound, filled up with silence or cut to `reading.length`.
std::unique_ptr<Reader> with_length(std::unique_ptr<Reader> input, const Reading& reading);
// Sound, in floats that hold each of its samples exactly.
std::unique_ptr<Reader> as_floats(std::unique_ptr<Reader> input);

// The luma of the first picture in a file.
spectral::Table read_picture_table(const std::string& path);

}  // namespace spectral::tool
