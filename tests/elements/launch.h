// Settings as a user writes them on a command line.
#pragma once

#include <spectral/recipe.h>

#include <string>

namespace spectral::test {

std::string caps_of(const Signal& signal);

std::string launch(const Frames& frames);
std::string launch(const Tiles& tiles);
std::string launch(const Fft& fft);
std::string launch(const Peaks& peaks);

}  // namespace spectral::test
