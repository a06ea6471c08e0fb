#include "common/debug.h"

#include <spectral/log.h>

#include <array>

namespace spectral::gst {

GstDebugCategory* debug_category(Category category) {
  const auto make = [](const char* name, const char* help) {
    GstDebugCategory* made = nullptr;
    GST_DEBUG_CATEGORY_INIT(made, name, 0, help);
    return made;
  };
  static const std::array all{make("spectral-fusion", "Why a kernel ends at an element"),
                              make("spectral-plan", "Which route a plan takes, and why"),
                              make("spectral-backend", "Where a plan computes, and why"),
                              make("spectral-breaks", "Where a stream breaks, and why"),
                              make("spectral-negotiation", "Caps, and settings that are refused")};
  return all.at(static_cast<std::size_t>(category));
}

void start_logging() {
  debug_category(Category::plan);
  add_log_hook([](LogTopic topic, LogLevel level, std::string_view message) {
    gst_debug_log_literal(debug_category(static_cast<Category>(topic)),
                          level == LogLevel::warning ? GST_LEVEL_WARNING : GST_LEVEL_INFO, "libspectral", "", 0,
                          nullptr, std::string(message).c_str());
  });
}

}  // namespace spectral::gst
