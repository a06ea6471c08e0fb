#include "core/description.h"

#include <sstream>

#include "spectral/require.h"

namespace spectral {
inline namespace internal {

std::string range_text(const Range& range) {
  const bool has_least = std::isfinite(range.least);
  if (!has_least && !std::isfinite(range.most)) return range.excludes_least ? "any finite number" : "";
  if (!std::isfinite(range.most))
    return range.excludes_least ? text("more than ", range.least) : text(range.least, " or more");
  const char* const up_to = range.excludes_most ? "under " : "";
  if (!has_least) return text(range.excludes_most ? up_to : "at most ", range.most);
  if (range.excludes_least) return text("more than ", range.least, ", up to ", up_to, range.most);
  if (range.least < 0 && !range.excludes_most) return text("at least ", range.least, " and at most ", range.most);
  return text(range.least, " to ", up_to, range.most);
}

std::string help_text(const Setting& setting) {
  const std::string range = range_text(setting.range);
  const std::string unit = *setting.unit != '\0' ? text("in ", setting.unit) : "";
  if (range.empty() && unit.empty()) return setting.help;
  return text(setting.help, " (", unit, range.empty() || unit.empty() ? "" : ": ", range, ")");
}

void check_range(const Setting& setting, const SettingValue& value) {
  std::visit(
      [&]<class T>(const T& number) {
        if constexpr (std::is_arithmetic_v<T>) {
          if (setting.range.holds(static_cast<double>(number))) return;
          require(!std::isnan(static_cast<double>(number)), setting.name, "=nan is not a number");
          throw SettingsError(text(setting.name, "=", number, " is out of range: use ", range_text(setting.range)));
        }
      },
      value);
}

void check_ranges(const Description& description, const void* step) {
  for (const Setting& setting : description.settings) check_range(setting, setting.get(step));
}

std::vector<std::string> split_list(const std::string& list) {
  constexpr const char* kSpaces = " \t\n\r\f\v";
  std::vector<std::string> items;
  std::istringstream stream(list + ",");
  for (std::string item; std::getline(stream, item, ',');)
    items.push_back(item.erase(item.find_last_not_of(kSpaces) + 1).erase(0, item.find_first_not_of(kSpaces)));
  return items;
}

}  // namespace internal
}  // namespace spectral
