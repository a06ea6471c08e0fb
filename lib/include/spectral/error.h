#pragma once

#include <stdexcept>

#define SPECTRAL_API __attribute__((visibility("default")))

namespace spectral {

// A recipe, layout or input that cannot work. The text names the setting, its value and what would work.
struct SPECTRAL_API SettingsError : std::invalid_argument {
  using std::invalid_argument::invalid_argument;
};

// The GPU, its driver or a CUDA library is missing or has failed.
struct SPECTRAL_API GpuError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace spectral
