#include "run/console.h"

#include <unistd.h>

#include <chrono>
#include <cstdio>

#include "output/temporary.h"

namespace spectral::tool {
namespace {

constexpr int kWakeSignal = SIGUSR2;
constexpr double kLongSeconds = 0.7;
// `timeout` and `sudo` pass on a Ctrl-C that the terminal has also sent here.
constexpr double kEchoSeconds = 0.25;

// Without a hang-up that nohup has told the process to ignore.
sigset_t watched_signals() {
  sigset_t signals{};
  sigemptyset(&signals);
  for (const int number : {SIGINT, SIGTERM, SIGHUP, kWakeSignal}) {
    struct sigaction action {};
    sigaction(number, nullptr, &action);
    if (number != SIGHUP || action.sa_handler != SIG_IGN) sigaddset(&signals, number);
  }
  return signals;
}

std::string clock_text(double seconds) {
  const auto whole = static_cast<long>(seconds);
  return adopt(whole < 3600 ? g_strdup_printf("%ld:%02ld", whole / 60, whole % 60)
                            : g_strdup_printf("%ld:%02ld:%02ld", whole / 3600, whole / 60 % 60, whole % 60));
}

}  // namespace

void print_error(const std::string& words) {
  std::string line = "cudaspectral: ";
  for (const char each : words)
    line += g_ascii_iscntrl(each) ? adopt(g_strescape(std::string{each}.c_str(), "")) : std::string{each};
  std::fputs((line + '\n').c_str(), stderr);
}

void Console::hold_signals() {
  const sigset_t signals = watched_signals();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  // These become errors of the write.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

Console::Console(bool shows_progress)
    : shows_progress_(shows_progress && isatty(STDERR_FILENO) != 0), watcher_([this] { watch(); }) {}

Console::~Console() {
  {
    const std::scoped_lock lock(mutex_);
    is_over_ = true;
    erase_progress();
    pthread_kill(watcher_.native_handle(), kWakeSignal);
  }
  watcher_.join();
}

void Console::erase_progress() {
  if (std::exchange(has_progress_, false)) std::fputs("\r\033[K", stderr);
}

void Console::complain(const std::string& words) {
  const std::scoped_lock lock(mutex_);
  erase_progress();
  print_error(words);
}

void Console::remark(const std::string& line) {
  const std::scoped_lock lock(mutex_);
  erase_progress();
  std::fputs((line + '\n').c_str(), stderr);
}

void Console::set_total(double total, bool counts_files) {
  const std::scoped_lock lock(mutex_);
  total_ = total;
  counts_files_ = counts_files;
}

std::string Console::progress(double elapsed) const {
  const double done = done_;
  if (total_ <= 0) return clock_text(done);
  const double share = share_done();
  return text(
      static_cast<int>(100 * share), "%  ",
      counts_files_ ? text(done, " of ", total_.load(), " files") : clock_text(done) + " of " + clock_text(total_),
      share > 0 ? ", " + clock_text(std::ceil(elapsed / share - elapsed)) + " left" : "");
}

void Console::watch() {
  const sigset_t signals = watched_signals();
  const auto start = std::chrono::steady_clock::now();
  for (double stopped_at = 0;;) {
    const timespec period{0, 200'000'000};
    const int number = sigtimedwait(&signals, nullptr, &period);
    const double elapsed = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    if (number > 0 && number != kWakeSignal && !is_stopped_) {
      signal_ = number;
      is_stopped_ = true;
      stopped_at = elapsed;
    } else if (number > 0 && number != kWakeSignal && elapsed > stopped_at + kEchoSeconds) {
      Temporary::remove_all();
      _exit(128 + number);
    }
    const std::scoped_lock lock(mutex_);
    if (is_over_) return;
    if (!shows_progress_ || elapsed < kLongSeconds) continue;
    std::fputs(("\r" + progress(elapsed) + (is_stopped_ ? ", stopping" : "") + "\033[K").c_str(), stderr);
    has_progress_ = true;
  }
}

}  // namespace spectral::tool
