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

// A search for each frame's value would take as long as a short FFT, so a signal's are read in evenly spaced groups.
// Each is read less than a nanosecond a frame late, and the frames' numbers alone say which make a group.
constexpr std::int64_t kGroupFrames = 16;

// NaN where the binding has no value.
std::vector<double> values_of(GstControlBinding* binding, const GstSegment& segment, const FrameTimes& times) {
  std::vector<double> values(times.count(), NAN);
  const auto position = [&](GstClockTimeDiff time) {
    return time < 0 ? GST_CLOCK_TIME_NONE : stream_time(segment, time);
  };
  for (std::int64_t frame = 0, count = 0; frame < times.count(); frame += count) {
    const std::int64_t into = (times.first() + frame) % kGroupFrames;
    const GstClockTime start = position(times.time(frame - into));
    const GstClockTime end = position(times.time(frame - into + kGroupFrames));
    const bool is_even = !times.is_picture() && start < end && GST_CLOCK_TIME_IS_VALID(end);
    const GstClockTime interval = is_even ? (end - start + kGroupFrames - 1) / kGroupFrames : 1;
    const GstClockTime first =
        is_even ? start + into * interval : position(std::max<GstClockTimeDiff>(times.time(frame), 0));
    count = is_even ? std::min(kGroupFrames - into, times.count() - frame) : 1;
    if (GST_CLOCK_TIME_IS_VALID(first))
      gst_control_binding_get_value_array(binding, first, interval, count, &values[frame]);
  }
  return values;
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
    curves.push_back({&setting, values_of(binding, segment, times)});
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
