// What can be given on the command line. The options of elements come from their descriptions.
#pragma once

#include "common.h"
#include "core/description.h"

namespace spectral::tool {

struct Job;

struct Option {
  Setting setting;            // Its name, help, unit, range and choices.
  GType type = G_TYPE_NONE;   // None for a plain flag. One with choices takes their names.
  std::string placeholder{};  // For the value in the help, where the type does not say enough.
  std::string initial{};      // For the help.
  Names spellings{};          // The first is shown.
  Names elements{};           // That it may set. The first of them in the pipeline takes it.
  std::string remark{};

  std::string name() const { return spellings.empty() ? setting.name : spellings.front(); }
  Names choices() const {
    Names names;
    for (const Choice& choice : setting.choices.list) names.emplace_back(choice.name);
    return names;
  }
};

struct OptionGroup {
  std::string title;  // The help leaves out a group that has none.
  std::vector<Option> options;
};

// A second name for a setting of `element`.
inline Option other_name(const char* name, const char* element, Setting setting, GType type) {
  return {.setting = std::move(setting), .type = type, .spellings = {name}, .elements = {element}};
}

// What --depth takes for a sound.
Choices sample_depths();

std::vector<OptionGroup> options_of(const Job& job);

// The value as an element reads it. Throws UsageError unless the option takes it.
std::string checked_value(const Option& option, const std::string& typed);

// In the fewest digits that read back as the same number.
std::string number_text(double number);

}  // namespace spectral::tool
