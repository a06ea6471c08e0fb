#pragma once

#include <spectral/recipe.h>

#include <string>

#include "filter/tap_table.h"

namespace spectral::gst {

// The taps in a .npy file, or in a sound file at `rate`. Throws SettingsError.
TapTable read_taps(const std::string& path, int rate);

// `filter`, which has no taps, with those of `table`, for an input of `channels` channels.
Filter with_taps(Filter filter, const TapTable& table, std::size_t channels);

}  // namespace spectral::gst
