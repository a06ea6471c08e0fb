// A recipe is a plain value: a source of rows and the steps that they go through.
// Members mean what the element properties of the same names mean.
#pragma once

#include <spectral/layout.h>

#include <cstdint>
#include <limits>
#include <variant>
#include <vector>

// Each step has a header of its own, which lies beside this one once it is installed.
#if __has_include("steps/all.h")
#include "steps/all.h"
#else
#include "../../steps/all.h"
#endif

namespace spectral {

struct Recipe {
  Source source;
  std::vector<Step> steps;

  bool operator==(const Recipe&) const = default;
};

// What a Plan of `recipe` gives. Throws SettingsError if it cannot work; allocates nothing large.
SPECTRAL_API Layout layout_of(const Recipe& recipe);

// The source for a step that chooses its own frames: Pitch or Convolve. Throws SettingsError for any other.
SPECTRAL_API Frames frames_for(const Step& step, const Signal& signal);

// Likewise for a step that reads whole pictures: Denoise, Register or Piv.
SPECTRAL_API Tiles tiles_for(const Step& step, const Picture& picture);

}  // namespace spectral
