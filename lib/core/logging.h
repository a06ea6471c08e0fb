#pragma once

#include <spectral/log.h>

#include "spectral/require.h"

namespace spectral {
inline namespace internal {

SPECTRAL_API void write_log(LogTopic topic, LogLevel level, std::string_view message);

// For decisions, which are rare: the text is made even if there is no hook.
template <class... Parts>
void log_info(LogTopic topic, const Parts&... message) {
  write_log(topic, LogLevel::info, text(message...));
}

}  // namespace internal
}  // namespace spectral
