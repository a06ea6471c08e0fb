// Makes a GObject type of each element's class.
#pragma once

#include "element/element.h"

namespace spectral::gst {

// An element's file defines one of these, and that adds the element to the plugin.
struct Registration {
  explicit Registration(ElementClass (*describe)()) noexcept;

  ElementClass (*describe)();
  const Registration* next;
};

// For ElementClass::create.
template <class T>
Element* create() {
  return new T;
}

bool register_elements(GstPlugin* plugin);

}  // namespace spectral::gst
