// Makes a GObject type of an element's class.
#pragma once

#include <functional>
#include <vector>

#include "common/element.h"

namespace spectral::gst {

struct Description {
  const char* name;
  const char* title;
  const char* classification;
  const char* summary;
  std::string takes;  // Caps.
  std::string gives;
};

struct ElementClass {
  Description description;
  Element* (*create)();
  std::vector<Property> properties;
};

bool register_class(GstPlugin* plugin, const ElementClass& element_class);

// T has static description() and list(Properties<Settings>&).
template <class T>
bool register_element(GstPlugin* plugin) {
  Properties<typename T::Settings> properties;
  T::list(properties);
  // Like the type that points to it, this is never freed.
  static const auto* const element_class =
      new ElementClass{T::description(), []() -> Element* { return new T; }, std::move(properties.list)};
  return register_class(plugin, *element_class);
}

}  // namespace spectral::gst
