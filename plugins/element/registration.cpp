#include "element/registration.h"

#include <deque>

#include "element/param_specs.h"
#include "stream/background.h"

namespace spectral::gst {
namespace {

constinit const Registration* last_registration = nullptr;

struct Instance {
  GstElement parent;
  Element* element;
};

struct Class {
  GstElementClass parent;
  const Properties* properties;
};

Element& element_of(void* instance) { return *static_cast<Instance*>(instance)->element; }

GstElementClass* parent_class() { return static_cast<GstElementClass*>(g_type_class_peek(GST_TYPE_ELEMENT)); }

void add_template(GstElementClass* element_class, const char* name, GstPadDirection direction,
                  const std::string& text) {
  const Caps caps(gst_caps_from_string(text.c_str()));
  GST_MINI_OBJECT_FLAG_SET(caps.get(), GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED);
  gst_element_class_add_pad_template(element_class, gst_pad_template_new(name, direction, GST_PAD_ALWAYS, caps.get()));
}

void init_class(void* type_class, void* data) {
  const Properties& properties = *static_cast<const Properties*>(data);
  static_cast<Class*>(type_class)->properties = &properties;
  auto* object_class = static_cast<GObjectClass*>(type_class);
  object_class->set_property = [](GObject* object, guint id, const GValue* value, GParamSpec*) {
    element_of(object).set(id - 1, from_gvalue(value));
  };
  object_class->get_property = [](GObject* object, guint id, GValue* value, GParamSpec*) {
    to_gvalue(element_of(object).get(id - 1), value);
  };
  object_class->finalize = [](GObject* object) {
    delete &element_of(object);
    G_OBJECT_CLASS(parent_class())->finalize(object);
  };
  for (guint index = 0; index < properties.size(); ++index) {
    GParamSpec* const spec = new_param_spec(properties[index], properties.defaults()->values[index]);
    g_param_spec_set_qdata(spec, description_quark(), const_cast<Setting*>(&properties[index]));
    g_object_class_install_property(object_class, index + 1, spec);
  }

  auto* element_class = static_cast<GstElementClass*>(type_class);
  element_class->change_state = [](GstElement* element, GstStateChange change) {
    const GstStateChangeReturn result = parent_class()->change_state(element, change);
    if (change == GST_STATE_CHANGE_PAUSED_TO_READY) element_of(element).stop();
    return result;
  };
  const ElementClass& description = properties.element_class();
  gst_element_class_set_static_metadata(element_class, description.title, description.classification,
                                        description.summary, "The gst-cudaspectral project");
  add_template(element_class, "sink", GST_PAD_SINK, description.takes);
  add_template(element_class, "src", GST_PAD_SRC, description.gives);
}

void init_instance(GTypeInstance* instance, void* type_class) {
  const Properties& properties = *static_cast<Class*>(type_class)->properties;
  Element* element = reinterpret_cast<Instance*>(instance)->element = properties.element_class().create();
  element->attach(GST_ELEMENT_CAST(instance), properties);
  guard_exit();
}

bool register_class(GstPlugin* plugin, const Properties& properties) {
  const GTypeInfo info{.class_size = sizeof(Class),
                       .class_init = init_class,
                       .class_data = &properties,
                       .instance_size = sizeof(Instance),
                       .instance_init = init_instance};
  const std::string name = properties.element_class().name;
  const std::string type_name = text("GstSpectral", g_ascii_toupper(name[0]), name.substr(1));
  const GType type = g_type_register_static(GST_TYPE_ELEMENT, type_name.c_str(), &info, GTypeFlags{});
  g_type_set_qdata(type, description_quark(), const_cast<ElementClass*>(&properties.element_class()));
  return gst_element_register(plugin, name.c_str(), GST_RANK_NONE, type) != FALSE;
}

}  // namespace

Registration::Registration(ElementClass (*describe)()) noexcept
    : describe(describe), next(std::exchange(last_registration, this)) {}

bool register_elements(GstPlugin* plugin) {
  // Like the types that point to them, these are never freed.
  static auto& all = *new std::deque<Properties>;
  for (const Registration* each = last_registration; each != nullptr; each = each->next) {
    if (!register_class(plugin, all.emplace_back(each->describe()))) return false;
  }
  return true;
}

}  // namespace spectral::gst
