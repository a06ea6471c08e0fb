#include "element/settings.h"

#include "core/steps.h"
#include "stream/placement.h"

namespace spectral::gst {

Properties::Properties(ElementClass element_class) : class_(std::move(element_class)) {
  Settings defaults{{}, {}, class_.source.value_or(Source{}), class_.step.value_or(Step{}), class_.own.defaults};
  const auto add = [&](const std::vector<Setting>& settings, const std::function<void*(Settings&)>& owner) {
    for (const Setting& setting : settings) {
      list_.push_back({&setting, owner});
      defaults.values.push_back(setting.get(owner(defaults)));
    }
  };
  const auto add_described = [&](const Description& description, const std::function<void*(Settings&)>& owner) {
    if (class_.summary == nullptr) class_.summary = description.summary;
    add(description.settings, owner);
  };
  if (class_.computes) add(placement_description().settings, [](Settings& all) { return &all.placement; });
  if (class_.source)
    add_described(description_of(*class_.source), [](Settings& all) { return address_of(all.source); });
  if (class_.step) add_described(description_of(*class_.step), [](Settings& all) { return address_of(all.step); });
  add(class_.own.list, [address = class_.own.address](Settings& all) { return address(all.own); });
  defaults_ = std::make_shared<const Settings>(std::move(defaults));
}

std::shared_ptr<const Settings> Properties::with_values(std::vector<SettingValue> values) const {
  const auto settings = std::make_shared<Settings>(*defaults_);
  settings->values = std::move(values);
  for (std::size_t index = 0; const auto& [setting, owner] : list_) {
    const SettingValue& value = settings->values[index++];
    try {
      check_range(*setting, value);
      setting->set(owner(*settings), value);
    } catch (const SettingsError& error) {
      if (settings->fault.empty()) settings->fault = error.what();
    }
  }
  return settings;
}

}  // namespace spectral::gst
