// What a file's name says of it.
#pragma once

#include <string>

namespace spectral::tool {

enum class FileKind { unknown, lossless_sound, sound, iq, video, picture };

// In lower case, without the dot, and in its usual spelling: "jpg" for "A.JPEG".
std::string extension_of(const std::string& name);
FileKind kind_of(const std::string& name);

// False for standard input, devices, pipelines and URIs.
bool is_path(const std::string& input);

// With runs of digits compared as numbers, so that frame9 comes before frame10.
bool is_naturally_before(const std::string& a, const std::string& b);

}  // namespace spectral::tool
