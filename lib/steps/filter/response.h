// The filters that multiply each bin by a fixed response: `fir`, `deconvolve` and `mask`.
#pragma once

#include <vector>

#include "core/definition.h"

namespace spectral {

constexpr bool has_response(FilterMode mode) {
  return mode == FilterMode::fir || mode == FilterMode::deconvolve || mode == FilterMode::mask;
}

// Throws unless the filter suits `input`.
Layout response_layout(const Filter& filter, const Layout& input);

// A row of complex bins for all rows, or one for each channel.
std::vector<float> responses_of(const Filter& filter, const Layout& input, const Layout& output);

}  // namespace spectral
