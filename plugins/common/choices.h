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
SPECTRAL_CHOICES(Output, "complex", "magnitude", "power", "db", "phase", "log10", "ln");
SPECTRAL_CHOICES(Domain, "spectrum", "mel", "correlation");
SPECTRAL_CHOICES(MelScale, "slaney", "htk");
SPECTRAL_CHOICES(Weighting, "none", "phase");
SPECTRAL_CHOICES(Scaling, "none", "ortho", "amplitude", "density");
SPECTRAL_CHOICES(FilterMode, "band", "wiener", "gate", "fir");
SPECTRAL_CHOICES(Interpolation, "parabolic", "none");

// How many of them a property offers.
template <class Enum>
constexpr int kOffered = Choices<Enum>::names.size();
template <>
inline constexpr int kOffered<Output> = static_cast<int>(Output::phase) + 1;

template <class Enum>
const char* name_of(Enum value) {
  return Choices<Enum>::names.at(static_cast<std::size_t>(value));
}

template <class Enum>
GType enum_type() {
  static const GType type = [] {
    static std::array<GEnumValue, Choices<Enum>::names.size() + 1> values{};
    for (int index = 0; index < kOffered<Enum>; ++index)
      values.at(index) = {index, name_of(Enum{index}), name_of(Enum{index})};
    return g_enum_register_static(Choices<Enum>::type, values.data());
  }();
  return type;
}

}  // namespace spectral::gst
