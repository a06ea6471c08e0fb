#include "common/properties.h"

namespace spectral::gst {

Numbers numbers_in(const GValue* array) {
  Numbers numbers(gst_value_array_get_size(array));
  for (guint index = 0; double& number : numbers)
    number = g_value_get_double(gst_value_array_get_value(array, index++));
  return numbers;
}

void append_numbers(const Numbers& numbers, GValue* array) {
  for (const double number : numbers) {
    GValue item = G_VALUE_INIT;
    g_value_set_double(g_value_init(&item, G_TYPE_DOUBLE), number);
    gst_value_array_append_and_take_value(array, &item);
  }
}

std::vector<std::string> split_list(const std::string& list) {
  std::vector<std::string> items;
  g_auto(GStrv) parts = g_strsplit(list.c_str(), ",", -1);
  for (char** part = parts; *part != nullptr; ++part) items.emplace_back(g_strstrip(*part));
  if (items.empty()) items.emplace_back();
  return items;
}

}  // namespace spectral::gst
