#include "steps/peaks/table.h"

#include <charconv>

namespace spectral {
inline namespace internal {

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

void append_number(std::string& out, Column::Kind kind, double value) {
  char digits[400];
  char* const last = std::end(digits);
  if (kind == Column::Kind::count || kind == Column::Kind::integer) {
    out.append(digits, std::to_chars(digits, last, static_cast<std::int64_t>(value)).ptr);
  } else if (kind == Column::Kind::seconds) {
    out.append(digits, std::to_chars(digits, last, value, std::chars_format::fixed, 9).ptr);
  } else if (kind == Column::Kind::frequency && (std::abs(value) > 0x1p16 || static_cast<float>(value) != value)) {
    out.append(digits, std::to_chars(digits, last, value, std::chars_format::general, 15).ptr);
  } else {
    out.append(digits, std::to_chars(digits, last, static_cast<float>(value)).ptr);
  }
}

}  // namespace internal
}  // namespace spectral
