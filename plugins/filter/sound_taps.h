#pragma once

#include <string>
#include <string_view>

#include "filter/tap_table.h"

namespace spectral::gst {

// The sound file at `path`, whose content is `bytes`, and whose rate must be `rate`. Throws SettingsError.
TapTable sound_taps(const std::string& path, std::string_view bytes, int rate);

}  // namespace spectral::gst
