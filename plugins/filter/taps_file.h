#pragma once

#include <string>
#include <vector>

namespace spectral::gst {

// The taps of each channel of a .npy file, or of a sound file at `rate`. Throws SettingsError.
std::vector<std::vector<float>> read_taps(const std::string& path, int rate);

}  // namespace spectral::gst
