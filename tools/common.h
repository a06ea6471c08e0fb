// Errors and handles, for all of the command.
#pragma once

#include <cerrno>
#include <cmath>
#include <cstring>
#include <functional>
#include <string>
#include <vector>

#include "common/handles.h"

namespace spectral::tool {

using gst::Buffer;
using gst::Caps;
using gst::Mapping;
using gst::Object;
using gst::require_stream;
using gst::StreamError;
using Sample = std::unique_ptr<GstSample, gst::UnrefMiniObject>;
using Message = std::unique_ptr<GstMessage, gst::UnrefMiniObject>;
using Names = std::vector<std::string>;
using Warn = std::function<void(const std::string& warning)>;

// The command line is at fault.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// An error that names its own file. Any other is put down to the input.
struct FileError : std::runtime_error {
  FileError(const std::string& file, const std::string& cause) : std::runtime_error(file + ": " + cause) {}
};

template <class... Parts>
void require_usage(bool holds, const Parts&... message) {
  if (!holds) throw UsageError(text(message...));
}

// For a system call on `file`, which has set errno unless it `worked`.
inline void require_system(bool worked, const std::string& file) {
  if (!worked) throw FileError(file, std::strerror(errno));
}

template <auto Free>
struct Freeing {
  template <class T>
  void operator()(T* handle) const {
    if constexpr (std::is_invocable_v<decltype(Free), T*>) {
      Free(handle);
    } else {
      Free(&handle);
    }
  }
};

// `Free` takes the handle, or as in FFmpeg its address.
template <class T, auto Free>
using Owned = std::unique_ptr<T, Freeing<Free>>;

// Takes a string that GLib has allocated.
inline std::string adopt(char* words) { return Owned<char, g_free>(words).get(); }

inline std::string joined(const Names& names, const std::string& between = ", ") {
  std::string all;
  for (const std::string& name : names) all += (&name == names.data() ? "" : between) + name;
  return all;
}

inline GstClockTime to_clock_time(double seconds) { return static_cast<GstClockTime>(std::llround(seconds * 1e9)); }
inline double to_seconds(GstClockTime time) { return static_cast<double>(time) / 1e9; }

}  // namespace spectral::tool
