// An element's class, and the settings that its properties stand for.
#pragma once

#include <spectral/stream.h>

#include <any>
#include <optional>

#include "core/description.h"

namespace spectral::gst {

class Element;

// The settings of an element that belong to no step.
struct OwnSettings {
  std::any defaults{};
  void* (*address)(std::any& own) = nullptr;
  std::vector<Setting> list{};
};

template <class Own>
OwnSettings own_settings(std::vector<Setting> list) {
  return {Own{}, [](std::any& own) -> void* { return std::any_cast<Own>(&own); }, std::move(list)};
}

struct ElementClass {
  const char* name;
  const char* title;
  const char* classification;
  std::string takes;  // Caps.
  std::string gives;
  Element* (*create)();
  std::optional<Source> source{};  // Each setting of these is a property.
  std::optional<Step> step{};
  OwnSettings own{};
  const char* summary = nullptr;  // Null takes that of the source or step.
  bool computes = true;           // Whether it has the properties of a Placement.
};

// One state of all of an element's properties. It never changes.
struct Settings {
  std::vector<SettingValue> values;  // As the user gave them, in the order of the properties.
  Placement placement{};
  Source source{};
  Step step{};
  std::any own{};
  std::string fault{};  // About the first value that is out of range or cannot be read.
};

// The settings of the properties of an element's class.
class Properties {
 public:
  explicit Properties(ElementClass element_class);

  const ElementClass& element_class() const { return class_; }
  std::size_t size() const { return list_.size(); }
  const Setting& operator[](std::size_t index) const { return *list_.at(index).setting; }

  const std::shared_ptr<const Settings>& defaults() const { return defaults_; }
  std::shared_ptr<const Settings> with_values(std::vector<SettingValue> values) const;

 private:
  struct Entry {
    const Setting* setting;
    std::function<void*(Settings&)> owner;  // What its functions take.
  };

  ElementClass class_;
  std::vector<Entry> list_;
  std::shared_ptr<const Settings> defaults_;
};

}  // namespace spectral::gst
