// What enumerations are called in properties and caps.
#pragma once

#include <glib-object.h>
#include <spectral/choices.h>

#include <array>
#include <vector>

namespace spectral::gst {

// `names` are in the order of the enumeration.
template <class Enum>
struct Choices;

#define SPECTRAL_CHOICES(Enum, ...)                          \
  template <>                                                \
  struct Choices<Enum> {                                     \
    static constexpr const char* type = "GstSpectral" #Enum; \
    static constexpr std::array names{__VA_ARGS__};          \
  }

SPECTRAL_CHOICES(WindowKind, "hann", "rectangular", "hamming", "blackman", "blackman-harris", "flattop", "kaiser",
                 "tukey", "sine");
SPECTRAL_CHOICES(WindowAlign, "start", "center");
SPECTRAL_CHOICES(PadMode, "zero", "reflect");
SPECTRAL_CHOICES(Tail, "drop", "pad");
SPECTRAL_CHOICES(Edges, "drop", "zero", "reflect");
SPECTRAL_CHOICES(Output, "complex", "magnitude", "power", "db", "phase");
SPECTRAL_CHOICES(Scaling, "none", "ortho", "amplitude", "density");
SPECTRAL_CHOICES(FilterMode, "band", "wiener", "gate", "fir");
SPECTRAL_CHOICES(Interpolation, "parabolic", "none");

template <class Enum>
const char* name_of(Enum value) {
  return Choices<Enum>::names.at(static_cast<std::size_t>(value));
}

template <class Enum>
GType enum_type() {
  static const GType type = [] {
    static std::array<GEnumValue, Choices<Enum>::names.size() + 1> values{};
    for (int index = 0; const char* name : Choices<Enum>::names) values[index] = {index, name, name}, ++index;
    return g_enum_register_static(Choices<Enum>::type, values.data());
  }();
  return type;
}

}  // namespace spectral::gst
