#include "core/logging.h"

#include <atomic>

namespace spectral {
namespace {

struct HookEntry {
  LogHook hook;
  const HookEntry* next;
};

// Entries are never freed, as background threads may log while the process ends.
std::atomic<const HookEntry*> hooks = nullptr;

}  // namespace

void add_log_hook(LogHook hook) {
  require(hook != nullptr, "the log hook is empty");
  auto* const entry = new HookEntry{std::move(hook), hooks};
  while (!hooks.compare_exchange_weak(entry->next, entry)) continue;
}

void internal::write_log(LogTopic topic, LogLevel level, std::string_view message) {
  for (const HookEntry* entry = hooks; entry != nullptr; entry = entry->next) entry->hook(topic, level, message);
}

}  // namespace spectral
