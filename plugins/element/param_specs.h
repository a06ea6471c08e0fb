// Settings as GParamSpecs and GValues.
#pragma once

#include <gst/gst.h>

#include "core/description.h"

namespace spectral::gst {

// Its range is wide open, so that a bad value gives an element error. GObject would only warn, and keep the old value.
// The blurb has the true range.
GParamSpec* new_param_spec(const Setting& setting, const SettingValue& initial);

// Under this, each element's type keeps its ElementClass, and each spec its Setting. The command makes options of them.
inline GQuark description_quark() { return g_quark_from_static_string("spectral-description"); }

// These take a GValue of the spec's type.
SettingValue from_gvalue(const GValue* value);
void to_gvalue(const SettingValue& setting, GValue* value);

}  // namespace spectral::gst
