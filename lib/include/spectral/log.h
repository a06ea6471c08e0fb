// What the library has decided, and why.
#pragma once

#include <spectral/error.h>

#include <functional>
#include <string_view>

namespace spectral {

// `fusion` says why a step does not run in one kernel with the step before, and `plan` why it takes a route.
enum class LogTopic { fusion, plan, backend, breaks };
enum class LogLevel { warning, info };

using LogHook = std::function<void(LogTopic topic, LogLevel level, std::string_view message)>;

// Adds to the hooks of the process, for good. Any thread may call it, so it must be thread-safe, and must not throw.
SPECTRAL_API void add_log_hook(LogHook hook);

}  // namespace spectral
