#pragma once

#include <string_view>
#include <vector>

namespace spectral::gst {

// The columns of a .npy file of float32 or float64, whose shape is (taps,) or (taps, channels). Throws SettingsError.
std::vector<std::vector<float>> npy_taps(std::string_view file);

}  // namespace spectral::gst
