#include "steps/peaks/table.h"

#include <charconv>

namespace spectral {
inline namespace internal {
namespace {

// With nine decimals. Times are whole nanoseconds, which integers print several times faster.
char* write_seconds(char* to, char* last, double seconds) {
  constexpr std::int64_t kSecond = 1000000000;
  if (!(seconds > 0 && seconds < 1e6)) return std::to_chars(to, last, seconds, std::chars_format::fixed, 9).ptr;
  const auto time = static_cast<std::int64_t>(2e9 * seconds + 1) / 2;
  char* const point = std::to_chars(to, last, time / kSecond).ptr;
  char* const end = std::to_chars(point, last, kSecond + time % kSecond).ptr;
  *point = '.';
  return end;
}

}  // namespace

std::span<const Column> peak_columns(const Layout& layout) {
  using enum Column::Kind;
  static constexpr Column kAudio[] = {{"frame", count},  {"time", seconds},        {"channel", integer},
                                      {"rank", integer}, {"frequency", frequency}, {"level", single},
                                      {"phase", single}};
  static constexpr Column kVideo[] = {{"frame", count},       {"time", seconds}, {"x", integer}, {"y", integer},
                                      {"component", integer}, {"rank", integer}, {"fx", single}, {"fy", single},
                                      {"level", single},      {"phase", single}};
  static constexpr Column kDelays[] = {kAudio[0], kAudio[1],         kAudio[2],
                                       kAudio[3], {"delay", single}, {"height", single}};
  static constexpr Column kShifts[] = {kVideo[0], kVideo[1],      kVideo[2],      kVideo[3],         kVideo[4],
                                       kVideo[5], {"dx", single}, {"dy", single}, {"height", single}};
  if (layout.domain == Domain::correlation) return layout.dimensions == 1 ? std::span<const Column>(kDelays) : kShifts;
  if (layout.dimensions == 1) return kAudio;
  return kVideo;
}

char* write_number(char* to, Column::Kind kind, double value) {
  char* const last = to + kMaxNumberChars;
  if (kind == Column::Kind::count || kind == Column::Kind::integer)
    return std::to_chars(to, last, static_cast<std::int64_t>(value)).ptr;
  if (kind == Column::Kind::seconds) return write_seconds(to, last, value);
  if (kind == Column::Kind::frequency && (std::abs(value) > 0x1p16 || static_cast<float>(value) != value))
    return std::to_chars(to, last, value, std::chars_format::general, 15).ptr;
  return std::to_chars(to, last, static_cast<float>(value)).ptr;
}

}  // namespace internal
}  // namespace spectral
