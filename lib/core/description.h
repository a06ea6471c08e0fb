// What users can set on a step. Properties, help texts, range checks and the manual's tables all follow from this.
#pragma once

#include <spectral/error.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

#include "files/table.h"

namespace spectral {
inline namespace internal {

// A choice is an int: its position in the list.
using SettingValue = std::variant<bool, int, unsigned, std::uint64_t, double, std::string, std::vector<double>>;

struct Choice {
  const char* name;
  const char* help;
  std::optional<int> value{};  // Of the enumerator, where that is not its position.
  bool is_compiled = false;    // A change to or from it takes a new plan, whatever that of the setting takes.
};

// New choices go at the end, as programs set them by position.
struct Choices {
  const char* type = nullptr;  // Settings with the same list have the same name here.
  std::vector<Choice> list{};
};

// NaN lies in no range.
struct Range {
  double least = -HUGE_VAL;
  double most = HUGE_VAL;
  bool excludes_least = false;
  bool excludes_most = false;

  bool holds(double value) const {
    return (excludes_least ? value > least : value >= least) && (excludes_most ? value < most : value <= most);
  }
};

constexpr Range kFinite{-HUGE_VAL, HUGE_VAL, true, true};

// What it takes to change a setting.
enum class Change {
  new_plan,
  new_values,  // Only the kernel's arguments change.
  each_frame,  // Likewise, and they may differ from frame to frame. For doubles.
};

struct Setting {
  const char* name;
  const char* help;
  const char* unit = "";
  Range range{};
  Choices choices{};
  Change change = Change::new_plan;

  // Filled in by bound(). Both take the address of the step. `set` throws SettingsError for text that it cannot read.
  std::function<SettingValue(const void* step)> get{};
  std::function<void(void* step, const SettingValue& value)> set{};
};

// Numbers that a program has in memory, and that no text can give. They may stand for the Setting of the same name.
struct ArraySetting {
  const char* name;
  const char* help;
  // A vector is one row. Throws SettingsError for a shape or numbers that cannot be meant.
  void (*set)(void* step, const Table& array);
};

// For a member that shares a table of real numbers.
template <auto Member>
ArraySetting table_setting(const char* name, const char* help) {
  return {name, help, [](void* step, const Table& array) {
            require_real(array, "the array");
            [&]<class Owner>(std::shared_ptr<const Table> Owner::*member) {
              static_cast<Owner*>(step)->*member = std::make_shared<const Table>(array);
            }(Member);
          }};
}

struct Description {
  const char* name;
  const char* summary;
  std::vector<Setting> settings{};
  std::vector<ArraySetting> arrays{};
};

// Such as "1 to 256" or "0 or more". Empty if any number will do.
SPECTRAL_API std::string range_text(const Range& range);
// The help, with the unit and the range.
SPECTRAL_API std::string help_text(const Setting& setting);

// These throw SettingsError for a number that is out of range.
SPECTRAL_API void check_range(const Setting& setting, const SettingValue& value);
void check_ranges(const Description& description, const void* step);

// The items of a list such as "0, 3".
std::vector<std::string> split_list(const std::string& list);

// `setting` for what `member_of` finds in an `Owner`. That member's type and initial value are the setting's.
template <class Owner, class MemberOf>
Setting bound_by(Setting setting, MemberOf member_of) {
  using Member = std::remove_reference_t<std::invoke_result_t<MemberOf, Owner&>>;
  const auto member = [member_of](const void* step) -> Member& {
    return std::invoke(member_of, *static_cast<Owner*>(const_cast<void*>(step)));
  };
  if constexpr (std::is_enum_v<Member>) {
    std::vector<Member> values;
    for (const Choice& choice : setting.choices.list)
      values.push_back(static_cast<Member>(choice.value.value_or(values.size())));
    setting.get = [=](const void* step) {
      return static_cast<int>(std::ranges::find(values, member(step)) - values.begin());
    };
    setting.set = [=](void* step, const SettingValue& value) { member(step) = values.at(std::get<int>(value)); };
  } else {
    setting.get = [=](const void* step) { return member(step); };
    setting.set = [=](void* step, const SettingValue& value) { member(step) = std::get<Member>(value); };
  }
  return setting;
}

template <class Owner, class Member>
Setting bound(Member Owner::*member, Setting setting) {
  return bound_by<Owner>(std::move(setting), member);
}

// For a member of a member.
template <class Owner, class Part, class Member>
Setting bound(Part Owner::*part, Member Part::*member, Setting setting) {
  return bound_by<Owner>(std::move(setting), [=](Owner& owner) -> Member& { return owner.*part.*member; });
}

}  // namespace internal
}  // namespace spectral
