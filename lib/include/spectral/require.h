// Error messages, for the library and the plugin. This header is not installed.
#pragma once

#include <spectral/error.h>

#include <locale>
#include <sstream>
#include <string>

namespace spectral {

// The parts one after another, with numbers written alike in every locale.
template <class... Parts>
std::string text(const Parts&... parts) {
  std::ostringstream stream;
  stream.imbue(std::locale::classic());
  stream.precision(12);
  (stream << ... << parts);
  return stream.str();
}

template <class... Parts>
void require(bool holds, const Parts&... message) {
  if (!holds) throw SettingsError(text(message...));
}

}  // namespace spectral
