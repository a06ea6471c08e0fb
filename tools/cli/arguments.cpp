#include "cli/arguments.h"

#include <algorithm>

#include "file_names.h"

namespace spectral::tool {
namespace {

class Parser {
 public:
  explicit Parser(const Job& job) : groups_(options_of(job)), arguments_{&job} {
    for (const OptionGroup& group : groups_) {
      for (const Option& option : group.options) {
        for (const std::string& spelling : option.spellings.empty() ? Names{option.name()} : option.spellings) {
          options_["--" + spelling] = &option;
          if (option.type == G_TYPE_BOOLEAN) options_["--no-" + spelling] = &option;
        }
      }
    }
  }

  Arguments parse(std::span<char*> words) {
    const GOptionArgFunc callback = [](const char* name, const char* value, void* own, GError** error) -> gboolean {
      try {
        static_cast<Parser*>(own)->take(name, value);
        return TRUE;
      } catch (const UsageError& fault) {
        g_set_error_literal(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, fault.what());
        return FALSE;
      }
    };
    std::vector<GOptionEntry> entries;
    const auto add = [&](const char* name, int flags) {
      const auto* const known = std::ranges::find(kLetters, std::string_view(name), &Letter::second);
      entries.push_back({name, known != std::end(kLetters) ? known->first : '\0', flags, G_OPTION_ARG_CALLBACK,
                         reinterpret_cast<void*>(callback)});
    };
    for (const auto& [spelling, option] : options_) {
      const bool is_flag = option->type == G_TYPE_NONE || spelling.starts_with("--no-");
      add(spelling.c_str() + 2,
          is_flag ? G_OPTION_FLAG_NO_ARG
                  : G_OPTION_FLAG_FILENAME | (option->type == G_TYPE_BOOLEAN ? G_OPTION_FLAG_OPTIONAL_ARG : 0));
    }
    add(G_OPTION_REMAINING, G_OPTION_FLAG_FILENAME);
    entries.push_back({});
    g_autoptr(GOptionContext) context = g_option_context_new(nullptr);
    g_option_context_set_help_enabled(context, FALSE);
    g_option_context_set_main_group(context, g_option_group_new("", "", "", this, nullptr));
    g_option_context_add_main_entries(context, entries.data(), nullptr);
    g_autoptr(GError) error = nullptr;
    auto count = static_cast<int>(words.size());
    char** first = words.data();
    if (g_option_context_parse(context, &count, &first, &error) != FALSE) return std::move(arguments_);
    throw UsageError(text(error->message, error->code == G_OPTION_ERROR_UNKNOWN_OPTION
                                              ? text(": `cudaspectral ", arguments_.job->name, " --help` lists them")
                                              : ""));
  }

 private:
  using Letter = std::pair<char, std::string_view>;
  static constexpr Letter kLetters[] = {{'o', "out"}, {'j', "jobs"}, {'v', "verbose"}, {'h', "help"}};

  void take(std::string spelling, const char* value) {
    if (spelling.empty()) return add_input(value);
    if (spelling.size() == 2) spelling = text("--", std::ranges::find(kLetters, spelling[1], &Letter::first)->second);
    const Option& option = *options_.at(spelling);
    const std::string checked = option.type == G_TYPE_NONE      ? ""
                                : option.type == G_TYPE_BOOLEAN ? truth_of(spelling, value)
                                : spelling == "--to"            ? checked_value(option, extension_of(text(".", value)))
                                                                : checked_value(option, value);
    if (spelling == "--out") {
      require_usage(!checked.empty(), "-o has an empty name");
      return arguments_.outputs.push_back(checked);
    }
    if (option.elements.empty()) return static_cast<void>(arguments_.options[option.setting.name] = checked);
    arguments_.assignments.push_back({spelling, option.elements, option.setting.name, checked});
    if (option.elements[0] == "peakenc" && option.setting.name == std::string_view("format"))
      arguments_.options["to"] = checked;
  }

  // A switch needs no value, so any other word after it is an input.
  std::string truth_of(const std::string& spelling, const char* value) {
    static const Values kTruths{{"true", "true"},   {"yes", "true"}, {"1", "true"},
                                {"false", "false"}, {"no", "false"}, {"0", "false"}};
    if (spelling.starts_with("--no-")) return "false";
    if (value == nullptr) return "true";
    const auto truth = kTruths.find(adopt(g_ascii_strdown(value, -1)));
    if (truth != kTruths.end()) return truth->second;
    add_input(value);
    return "true";
  }

  void add_input(const char* name) {
    require_usage(*name != '\0', "an input has an empty name");
    g_autofree char* path = g_str_has_prefix(name, "file://") ? g_filename_from_uri(name, nullptr, nullptr) : nullptr;
    arguments_.inputs.emplace_back(path != nullptr ? path : name);
  }

  std::vector<OptionGroup> groups_;
  std::map<std::string, const Option*> options_;  // By each spelling, with its dashes.
  Arguments arguments_;
};

}  // namespace

std::optional<std::string> Arguments::setting(const std::string& element, const std::string& name) const {
  std::optional<std::string> last;
  for (const Assignment& given : assignments) {
    if (given.name == name && std::ranges::count(given.elements, element) > 0) last = given.value;
  }
  return last;
}

bool Arguments::sets(const std::string& element) const {
  return std::ranges::any_of(assignments, [&](const Assignment& given) { return given.elements[0] == element; });
}

Arguments read_arguments(const Job& job, std::span<char*> words) { return Parser(job).parse(words); }

}  // namespace spectral::tool
