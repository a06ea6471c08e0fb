// Tasks that nobody waits for but the end of the process.
#pragma once

#include <spectral/error.h>

#include <functional>
#include <future>

namespace spectral {
inline namespace internal {

// Runs `task` in a thread of its own. The result is ready once the task and all that it holds are gone.
std::shared_future<void> run_in_background(std::function<void()> task);

// Makes exit() wait for the tasks before it calls any handler, if this is the main thread. Otherwise it waits only
// after the handlers of libraries that a task has loaded, and that task may still be using those.
SPECTRAL_API void guard_exit();

}  // namespace internal
}  // namespace spectral
