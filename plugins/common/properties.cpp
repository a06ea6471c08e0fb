#include "common/properties.h"

namespace spectral::gst {

std::vector<std::string> split_list(const std::string& list) {
  std::vector<std::string> items;
  g_auto(GStrv) parts = g_strsplit(list.c_str(), ",", -1);
  for (char** part = parts; *part != nullptr; ++part) items.emplace_back(g_strstrip(*part));
  if (items.empty()) items.emplace_back();
  return items;
}

}  // namespace spectral::gst
