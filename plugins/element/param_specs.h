// Settings as GParamSpecs and GValues.
#pragma once

#include <gst/gst.h>

#include "core/description.h"

namespace spectral::gst {

// Its range is wide open, so that a bad value gives an element error. GObject would only warn, and keep the old value.
// The blurb has the true range.
GParamSpec* new_param_spec(const Setting& setting, const SettingValue& initial);

// These take a GValue of the spec's type.
SettingValue from_gvalue(const GValue* value);
void to_gvalue(const SettingValue& setting, GValue* value);

}  // namespace spectral::gst
