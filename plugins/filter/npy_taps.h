#pragma once

#include <string_view>

#include "filter/tap_table.h"

namespace spectral::gst {

// A .npy file of real or complex floats. Axes of length 1 are dropped, so that every vector is one column, and at most
// two may be left. A first length of -1 takes all that the file holds. Throws SettingsError.
TapTable npy_taps(std::string_view file);

}  // namespace spectral::gst
