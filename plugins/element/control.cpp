#include "element/control.h"

#include "timing/segments.h"

namespace spectral::gst {
namespace {

bool scales_to_range(GstControlBinding* binding) {
  gboolean is_absolute = TRUE;
  if (g_object_class_find_property(G_OBJECT_GET_CLASS(binding), "absolute") != nullptr)
    g_object_get(binding, "absolute", &is_absolute, nullptr);
  return is_absolute == FALSE;
}

// NaN where the binding has no value.
double value_at(GstControlBinding* binding, GstClockTime position) {
  g_autofree GValue* value =
      GST_CLOCK_TIME_IS_VALID(position) ? gst_control_binding_get_value(binding, position) : nullptr;
  return value != nullptr ? g_value_get_double(value) : NAN;
}

}  // namespace

GstControlBinding* ControlledProperties::active_binding(GstElement* element, const char* name, Bound& bound) {
  Object<GstControlBinding> binding(gst_object_get_control_binding(GST_OBJECT_CAST(element), name));
  if (!binding || gst_control_binding_is_disabled(binding.get()) != FALSE) return nullptr;
  if (binding != bound.checked && scales_to_range(binding.get())) {
    gst_control_binding_set_disabled(binding.get(), TRUE);
    post_settings_warning(element, text(name,
                                        " has no finite range to scale a control source to, so its binding is "
                                        "disabled: use gst_direct_control_binding_new_absolute()"));
    return nullptr;
  }
  return (bound.checked = std::move(binding)).get();
}

std::vector<Curve> ControlledProperties::read(GstElement* element, const Properties& properties,
                                              const GstSegment& segment, const FrameTimes& times) {
  std::vector<Curve> curves;
  if (times.count() == 0 || gst_object_has_active_control_bindings(GST_OBJECT_CAST(element)) == FALSE) return curves;
  bound_.resize(properties.size());
  read_.clear();
  for (std::size_t property = 0; property < properties.size(); ++property) {
    const Setting& setting = properties[property];
    GstControlBinding* const binding =
        setting.change == Change::each_frame ? active_binding(element, setting.name, bound_[property]) : nullptr;
    if (binding == nullptr) continue;
    read_.push_back(property);
    curves.push_back({&setting, std::vector<double>(times.count())});
    for (std::int64_t frame = 0; double& value : curves.back().values)
      value = value_at(binding, stream_time(segment, std::max<GstClockTimeDiff>(times.time(frame++), 0)));
  }
  return curves;
}

void ControlledProperties::notify(GstElement* element, const std::vector<Curve>& curves) {
  const gint64 now = g_get_monotonic_time();
  if (now < next_notify_) return;
  next_notify_ = now + 10 * G_TIME_SPAN_MILLISECOND;
  for (std::size_t index = 0; const Curve& curve : curves) {
    if (std::exchange(bound_[read_[index++]].notified, curve.values.back()) != curve.values.back())
      g_object_notify(G_OBJECT(element), curve.setting->name);
  }
}

}  // namespace spectral::gst
