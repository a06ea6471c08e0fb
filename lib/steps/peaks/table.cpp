#include "steps/peaks/table.h"

#include <algorithm>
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

std::vector<Column> peak_columns(const Layout& layout) {
  using enum Column::Kind;
  const bool is_audio = layout.dimensions == 1;
  std::vector<Column> columns{{"frame", count, Column::frame}, {"time", seconds, Column::time}};
  const bool is_shift = layout.domain == Domain::shift;
  const Column::Kind coordinate = layout.pixel_size == 1 ? integer : single;
  if (!is_audio && !is_shift)
    columns.insert(columns.end(), {{"x", coordinate, Column::x}, {"y", coordinate, Column::y}});
  if (!is_shift) columns.push_back({is_audio ? "channel" : "component", integer, Column::component});
  if (layout.domain != Domain::pitch && !is_shift) columns.push_back({"rank", integer, Column::rank});
  // Null leaves a float of the slot out.
  using Names = std::array<const char*, 4>;
  const Names names = layout.domain == Domain::pitch ? Names{"frequency"}
                      : layout.domain == Domain::correlation || is_shift
                          ? (is_audio ? Names{"delay", nullptr, "height"} : Names{"dx", "dy", "height"})
                      : is_audio ? Names{"frequency", nullptr, "level", "phase"}
                                 : Names{"fx", "fy", "level", "phase"};
  int place = Column::slot;
  for (const char* name : names) {
    const bool is_hz = place == Column::slot && is_audio && layout.domain != Domain::correlation;
    if (name != nullptr) columns.push_back({name, is_hz ? frequency : single, place});
    ++place;
  }
  for (const PeakExtra extra : layout.peak_extras)
    columns.push_back(
        {kPeakExtraNames.at(static_cast<std::size_t>(extra)), extra == PeakExtra::valid ? integer : single, place++});
  return columns;
}

bool lists_empty_rows(const Layout& layout) {
  return layout.domain == Domain::pitch || layout.domain == Domain::shift ||
         std::ranges::count(layout.peak_extras, PeakExtra::valid) > 0;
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
