#include "element/param_specs.h"

#include "spectral/require.h"

namespace spectral::gst {
namespace {

GType enum_type(const Choices& choices) {
  const std::string name = text("GstSpectral", choices.type);
  if (const GType known = g_type_from_name(name.c_str())) return known;
  // Like the type, these are never freed.
  GEnumValue* const values = g_new0(GEnumValue, choices.list.size() + 1);
  for (int index = 0; const Choice& choice : choices.list) {
    values[index] = {index, choice.help, choice.name};
    ++index;
  }
  return g_enum_register_static(name.c_str(), values);
}

}  // namespace

GParamSpec* new_param_spec(const Setting& setting, const SettingValue& initial) {
  const std::string help = help_text(setting);
  const char* const name = setting.name;
  const char* const blurb = help.c_str();
  const auto flags = static_cast<GParamFlags>(int{G_PARAM_READWRITE} | GST_PARAM_MUTABLE_PLAYING |
                                              (setting.change == Change::each_frame ? GST_PARAM_CONTROLLABLE : 0));
  const auto number = [&](double value) {
    return g_param_spec_double(name, name, blurb, -HUGE_VAL, HUGE_VAL, value, flags);
  };
  if (setting.choices.type != nullptr)
    return g_param_spec_enum(name, name, blurb, enum_type(setting.choices), std::get<int>(initial), flags);
  return std::visit(
      [&]<class T>(const T& value) {
        if constexpr (std::is_same_v<T, bool>) return g_param_spec_boolean(name, name, blurb, value, flags);
        if constexpr (std::is_same_v<T, int>)
          return g_param_spec_int(name, name, blurb, G_MININT, G_MAXINT, value, flags);
        if constexpr (std::is_same_v<T, guint>) return g_param_spec_uint(name, name, blurb, 0, G_MAXUINT, value, flags);
        if constexpr (std::is_same_v<T, guint64>)
          return g_param_spec_uint64(name, name, blurb, 0, G_MAXUINT64, value, flags);
        if constexpr (std::is_same_v<T, double>) return number(value);
        if constexpr (std::is_same_v<T, std::string>)
          return g_param_spec_string(name, name, blurb, value.c_str(), flags);
        if constexpr (std::is_same_v<T, std::vector<double>>)
          return gst_param_spec_array(name, name, blurb, number(0), flags);
      },
      initial);
}

SettingValue from_gvalue(const GValue* value) {
  switch (G_TYPE_FUNDAMENTAL(G_VALUE_TYPE(value))) {
    case G_TYPE_ENUM: return g_value_get_enum(value);
    case G_TYPE_BOOLEAN: return g_value_get_boolean(value) != FALSE;
    case G_TYPE_INT: return g_value_get_int(value);
    case G_TYPE_UINT: return g_value_get_uint(value);
    case G_TYPE_UINT64: return g_value_get_uint64(value);
    case G_TYPE_DOUBLE: return g_value_get_double(value);
    case G_TYPE_STRING: return std::string(g_value_get_string(value) != nullptr ? g_value_get_string(value) : "");
    default: break;
  }
  std::vector<double> numbers(gst_value_array_get_size(value));
  for (guint index = 0; double& number : numbers)
    number = g_value_get_double(gst_value_array_get_value(value, index++));
  return numbers;
}

void to_gvalue(const SettingValue& setting, GValue* value) {
  switch (G_TYPE_FUNDAMENTAL(G_VALUE_TYPE(value))) {
    case G_TYPE_ENUM: return g_value_set_enum(value, std::get<int>(setting));
    case G_TYPE_BOOLEAN: return g_value_set_boolean(value, gboolean{std::get<bool>(setting)});
    case G_TYPE_INT: return g_value_set_int(value, std::get<int>(setting));
    case G_TYPE_UINT: return g_value_set_uint(value, std::get<guint>(setting));
    case G_TYPE_UINT64: return g_value_set_uint64(value, std::get<guint64>(setting));
    case G_TYPE_DOUBLE: return g_value_set_double(value, std::get<double>(setting));
    case G_TYPE_STRING: return g_value_set_string(value, std::get<std::string>(setting).c_str());
    default: break;
  }
  for (const double number : std::get<std::vector<double>>(setting)) {
    GValue item = G_VALUE_INIT;
    g_value_set_double(g_value_init(&item, G_TYPE_DOUBLE), number);
    gst_value_array_append_and_take_value(value, &item);
  }
}

}  // namespace spectral::gst
