// Reads the values of options.
#include <algorithm>
#include <charconv>
#include <optional>

#include "cli/option.h"

namespace spectral::tool {
namespace {

// Such as 250k or 433.92M. The prefix becomes an exponent, so that the number is rounded once.
std::optional<double> read_number(std::string words) {
  constexpr std::pair<std::string_view, const char*> kEndings[] = {{"Hz", ""},  {"dB", ""},  {"k", "e3"},
                                                                   {"K", "e3"}, {"M", "e6"}, {"G", "e9"}};
  for (const auto& [ending, exponent] : kEndings) {
    if (words.ends_with(ending)) words.replace(words.size() - ending.size(), ending.size(), exponent);
  }
  double number = 0;
  const char* const last = words.data() + words.size();
  const auto [end, error] = std::from_chars(words.data() + (words.starts_with('+') ? 1 : 0), last, number);
  return error == std::errc{} && end == last ? std::optional(number) : std::nullopt;
}

// Such as 1.5s, 250ms or 1:30. Nothing for a bare number.
std::optional<double> read_seconds(const std::string& words) {
  if (const std::size_t colon = words.rfind(':'); colon != std::string::npos) {
    const std::string head = words.substr(0, colon);
    const std::optional<double> minutes = head.find(':') != std::string::npos ? read_seconds(head) : read_number(head);
    const std::optional<double> seconds = read_number(words.substr(colon + 1));
    return minutes && seconds && words.find('-') == std::string::npos ? std::optional(60 * *minutes + *seconds)
                                                                      : std::nullopt;
  }
  constexpr std::pair<std::string_view, double> kUnits[] = {{"ns", 1e9}, {"us", 1e6}, {"ms", 1e3}, {"s", 1}};
  for (const auto& [unit, in_a_second] : kUnits) {
    if (!words.ends_with(unit)) continue;
    const std::optional<double> number = read_number(words.substr(0, words.size() - unit.size()));
    return number ? std::optional(*number / in_a_second) : std::nullopt;
  }
  return std::nullopt;
}

double checked_number(const Option& option, const std::string& typed) {
  const std::string_view unit = option.setting.unit;
  const std::string given = "--" + option.name() + " " + typed;
  const std::optional<double> seconds =
      unit == "ns" || unit == "s" || unit.starts_with("seconds") ? read_seconds(typed) : std::nullopt;
  const std::optional<double> number = !seconds       ? read_number(typed)
                                       : unit == "ns" ? std::round(*seconds * 1e9)
                                                      : *seconds;
  require_usage(number && !std::isnan(*number), given, " is not a number");
  require_usage(unit != "ns" || seconds || *number <= 0 || *number >= 1000, given, " would be nanoseconds: write ",
                typed, "s");
  Range range = option.setting.range;
  require_usage(range.holds(*number), given, " is out of range: use ", range_text(range));
  if (option.type == G_TYPE_DOUBLE) return *number;
  range = {std::max(range.least, option.type == G_TYPE_INT ? G_MININT : 0.0),
           option.type == G_TYPE_UINT64 ? 9e18 : G_MAXINT};
  require_usage(range.holds(*number), given, " is out of range: use ", range_text(range));
  require_usage(*number == std::round(*number), given, " is not a whole number");
  return *number;
}

// Such as "0.25, 0.5, 0.25", with or without GStreamer's angle brackets.
std::string checked_list(const Option& option, std::string typed) {
  std::erase_if(typed, [](char each) { return each == '<' || each == '>' || each == ' '; });
  g_auto(GStrv) items = g_strsplit(typed.c_str(), ",", -1);
  Names numbers;
  for (char** item = items; *item != nullptr; ++item)
    numbers.push_back("(double)" + number_text(checked_number({option.setting, G_TYPE_DOUBLE}, *item)));
  return "<" + joined(numbers, ",") + ">";
}

}  // namespace

std::string number_text(double number) {
  char digits[32];
  const bool is_whole = number == std::round(number) && std::abs(number) <= 9e18;
  return {digits, is_whole ? std::to_chars(digits, std::end(digits), static_cast<std::int64_t>(number)).ptr
                           : std::to_chars(digits, std::end(digits), number).ptr};
}

std::string checked_value(const Option& option, const std::string& typed) {
  const Names choices = option.choices();
  require_usage(choices.empty() || std::ranges::count(choices, typed) > 0, "--", option.name(), " ", typed,
                " is none of ", joined(choices), option.name() == "output" ? "; -o names the file" : "");
  if (!choices.empty() || option.type == G_TYPE_STRING) return typed;
  return option.type == GST_TYPE_ARRAY ? checked_list(option, typed) : number_text(checked_number(option, typed));
}

}  // namespace spectral::tool
