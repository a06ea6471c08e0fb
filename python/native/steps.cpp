// Every source and step, from its description.
#include <cxxabi.h>

#include <complex>

#include "core/steps.h"
#include "native/bindings.h"
#include "stream/placement.h"

namespace spectral::python {
namespace {

const Description& describe(const Configured& configured) {
  if (const auto* source = std::get_if<Source>(&configured.value)) return description_of(*source);
  if (const auto* step = std::get_if<Step>(&configured.value)) return description_of(*step);
  return placement_description();
}

void* settings_of(Configured& configured) {
  if (auto* source = std::get_if<Source>(&configured.value)) return address_of(*source);
  if (auto* step = std::get_if<Step>(&configured.value)) return address_of(*step);
  return &std::get<Placement>(configured.value);
}

// That of its struct, without the namespace.
std::string name_of(const std::type_info& type) {
  const std::unique_ptr<char, decltype(&std::free)> name(abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr),
                                                         std::free);
  const std::string_view whole = name.get();
  return std::string(whole.substr(whole.rfind(':') + 1));
}

template <class... Kinds>
nb::dict defaults_of(std::variant<Kinds...> /*any*/) {
  nb::dict all;
  ((all[name_of(typeid(Kinds)).c_str()] = Configured{std::variant<Kinds...>(Kinds{})}), ...);
  return all;
}

nb::list list_settings(const Configured& configured) {
  nb::list all;
  for (const Setting& setting : describe(configured).settings) {
    nb::dict choices;
    for (const Choice& choice : setting.choices.list) choices[choice.name] = choice.help;
    all.append(nb::make_tuple(setting.name, help_text(setting), setting.unit, choices));
  }
  return all;
}

nb::dict list_arrays(const Configured& configured) {
  nb::dict all;
  for (const ArraySetting& array : describe(configured).arrays) all[array.name] = array.help;
  return all;
}

SettingValue get_value(Configured& configured, std::size_t index) {
  return describe(configured).settings.at(index).get(settings_of(configured));
}

// `given` is of the setting's kind, but a number may be too large for it.
void set_value(Configured& configured, std::size_t index, nb::handle given) {
  const Setting& setting = describe(configured).settings.at(index);
  SettingValue value = setting.get(settings_of(configured));
  const bool fits = std::visit([&](auto& own) { return nb::try_cast(given, own); }, value);
  require(fits, setting.name, "=", nb::repr(given).c_str(), " is out of range");
  check_range(setting, value);
  setting.set(settings_of(configured), value);
}

using Matrix = nb::ndarray<const std::complex<float>, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

void set_array(Configured& configured, std::size_t index, const Matrix& values, bool is_complex) {
  const ArraySetting& array = describe(configured).arrays.at(index);
  require(values.size() > 0, array.name, " has no values");
  array.set(settings_of(configured),
            {{values.data(), values.data() + values.size()}, values.shape(1), is_complex, true});
}

}  // namespace

void bind_steps(nb::module_& module) {
  nb::class_<Configured>(module, "Configured")
      .def_prop_ro("summary", [](const Configured& self) { return describe(self).summary; })
      .def_prop_ro("settings", list_settings)
      .def_prop_ro("arrays", list_arrays)
      .def("copy", [](const Configured& self) { return self; })
      .def_prop_ro("dimensions",
                   [](const Configured& self) {
                     if (const auto* source = std::get_if<Source>(&self.value))
                       return std::holds_alternative<Tiles>(*source) ? 2 : 1;
                     const auto* const step = std::get_if<Step>(&self.value);
                     return step == nullptr ? 0 : reads_pictures(*step) ? 2 : chooses_frames(*step) ? 1 : 0;
                   })
      .def("get", get_value)
      .def("set", set_value)
      .def("set_array", set_array);
  module.def("sources", [] { return defaults_of(Source{}); });
  module.def("steps", [] { return defaults_of(Step{}); });
  module.def("placement", [] { return Configured{Placement{}}; });
}

}  // namespace spectral::python
