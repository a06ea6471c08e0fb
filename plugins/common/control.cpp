#include "common/control.h"

#include "common/handles.h"

namespace spectral::gst {
namespace {

bool scales_to_range(GstControlBinding* binding) {
  gboolean is_absolute = TRUE;
  if (g_object_class_find_property(G_OBJECT_GET_CLASS(binding), "absolute") != nullptr)
    g_object_get(binding, "absolute", &is_absolute, nullptr);
  return is_absolute == FALSE;
}

}  // namespace

bool has_usable_control_bindings(GstElement* element) {
  GstObject* const object = GST_OBJECT(element);
  if (gst_object_has_active_control_bindings(object) == FALSE) return false;
  guint count = 0;
  g_autofree GParamSpec** specs = g_object_class_list_properties(G_OBJECT_GET_CLASS(element), &count);
  for (const GParamSpec* spec : std::span(specs, count)) {
    if ((spec->flags & GST_PARAM_CONTROLLABLE) == 0) continue;
    const Object<GstControlBinding> binding(gst_object_get_control_binding(object, spec->name));
    if (!binding || gst_control_binding_is_disabled(binding.get()) != FALSE || !scales_to_range(binding.get()))
      continue;
    gst_control_binding_set_disabled(binding.get(), TRUE);
    post_settings_warning(element, text(spec->name,
                                        " has no finite range to scale a control source to, so its binding is "
                                        "disabled: use gst_direct_control_binding_new_absolute()"));
  }
  return gst_object_has_active_control_bindings(object) != FALSE;
}

}  // namespace spectral::gst
