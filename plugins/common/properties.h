// Members of an element's settings as GObject properties. A member's type decides the property's, and its initial
// value is the default. Ranges are wide open, so that a bad value gives an element error rather than a GLib warning
// and a run with the old value.
#pragma once

#include <gst/gst.h>

#include <cmath>
#include <functional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "common/choices.h"

namespace spectral::gst {

// A GstValueArray of doubles.
using Numbers = std::vector<double>;
Numbers numbers_in(const GValue* array);
void append_numbers(const Numbers& numbers, GValue* array);

struct Property {
  GParamSpec* spec;
  std::function<bool(void* settings, const GValue* value)> set;  // True if that is a change.
  std::function<void(const void* settings, GValue* value)> get;
};

template <class T>
GParamSpec* make_spec(const char* name, const char* blurb, const T& initial, GParamFlags flags) {
  if constexpr (std::is_enum_v<T>)
    return g_param_spec_enum(name, name, blurb, enum_type<T>(), static_cast<int>(initial), flags);
  if constexpr (std::is_same_v<T, bool>) return g_param_spec_boolean(name, name, blurb, initial, flags);
  if constexpr (std::is_same_v<T, int>) return g_param_spec_int(name, name, blurb, G_MININT, G_MAXINT, initial, flags);
  if constexpr (std::is_same_v<T, guint>) return g_param_spec_uint(name, name, blurb, 0, G_MAXUINT, initial, flags);
  if constexpr (std::is_same_v<T, guint64>)
    return g_param_spec_uint64(name, name, blurb, 0, G_MAXUINT64, initial, flags);
  if constexpr (std::is_same_v<T, double>)
    return g_param_spec_double(name, name, blurb, -HUGE_VAL, HUGE_VAL, initial, flags);
  if constexpr (std::is_same_v<T, std::string>) return g_param_spec_string(name, name, blurb, initial.c_str(), flags);
  if constexpr (std::is_same_v<T, Numbers>)
    return gst_param_spec_array(name, name, blurb, make_spec(name, blurb, 0.0, flags), flags);
}

template <class T>
T from_value(const GValue* value) {
  if constexpr (std::is_enum_v<T>) return static_cast<T>(g_value_get_enum(value));
  if constexpr (std::is_same_v<T, bool>) return g_value_get_boolean(value) != FALSE;
  if constexpr (std::is_same_v<T, int>) return g_value_get_int(value);
  if constexpr (std::is_same_v<T, guint>) return g_value_get_uint(value);
  if constexpr (std::is_same_v<T, guint64>) return g_value_get_uint64(value);
  if constexpr (std::is_same_v<T, double>) return g_value_get_double(value);
  if constexpr (std::is_same_v<T, std::string>)
    return g_value_get_string(value) != nullptr ? g_value_get_string(value) : "";
  if constexpr (std::is_same_v<T, Numbers>) return numbers_in(value);
}

template <class T>
void to_value(const T& member, GValue* value) {
  if constexpr (std::is_enum_v<T>) g_value_set_enum(value, static_cast<int>(member));
  if constexpr (std::is_same_v<T, bool>) g_value_set_boolean(value, member);
  if constexpr (std::is_same_v<T, int>) g_value_set_int(value, member);
  if constexpr (std::is_same_v<T, guint>) g_value_set_uint(value, member);
  if constexpr (std::is_same_v<T, guint64>) g_value_set_uint64(value, member);
  if constexpr (std::is_same_v<T, double>) g_value_set_double(value, member);
  if constexpr (std::is_same_v<T, std::string>) g_value_set_string(value, member.c_str());
  if constexpr (std::is_same_v<T, Numbers>) append_numbers(member, value);
}

template <class Settings>
class Properties {
 public:
  // `member` points to a member of Settings, or is a function that returns a reference to one.
  template <class Member>
  void add(const char* name, const char* blurb, Member member, int flags = 0) {
    Settings defaults;
    using T = std::remove_reference_t<decltype(std::invoke(member, defaults))>;
    const auto in = [member](void* settings) -> T& { return std::invoke(member, *static_cast<Settings*>(settings)); };
    flags |= G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS;
    list.push_back({make_spec(name, blurb, in(&defaults), static_cast<GParamFlags>(flags | GST_PARAM_MUTABLE_PLAYING)),
                    [in](void* settings, const GValue* value) {
                      const T old = std::exchange(in(settings), from_value<T>(value));
                      return old != in(settings);
                    },
                    [in](const void* settings, GValue* value) { to_value(in(const_cast<void*>(settings)), value); }});
  }

  void add_window() {
    add(
        "window", "The periodic window", [](Settings & settings) -> auto& { return settings.window.kind; });
    add(
        "window-param", "Kaiser's beta or Tukey's alpha; -1 is 8.6 and 0.5",
        [](Settings & settings) -> auto& { return settings.window.parameter; });
  }

  std::vector<Property> list;
};

// The items of a list such as "0, 3".
std::vector<std::string> split_list(const std::string& list);

}  // namespace spectral::gst
