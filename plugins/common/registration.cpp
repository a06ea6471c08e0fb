#include "common/registration.h"

#include "common/background.h"

namespace spectral::gst {
namespace {

struct Instance {
  GstElement parent;
  Element* element;
};

struct Class {
  GstElementClass parent;
  const ElementClass* own;
};

Element& element_of(void* instance) { return *static_cast<Instance*>(instance)->element; }

const Property& property_of(GObject* object, guint id) {
  return reinterpret_cast<Class*>(G_OBJECT_GET_CLASS(object))->own->properties.at(id - 1);
}

GstElementClass* parent_class() { return static_cast<GstElementClass*>(g_type_class_peek(GST_TYPE_ELEMENT)); }

void add_template(GstElementClass* element_class, const char* name, GstPadDirection direction,
                  const std::string& text) {
  const Caps caps(gst_caps_from_string(text.c_str()));
  GST_MINI_OBJECT_FLAG_SET(caps.get(), GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED);
  gst_element_class_add_pad_template(element_class, gst_pad_template_new(name, direction, GST_PAD_ALWAYS, caps.get()));
}

void init_class(void* type_class, void* data) {
  const auto* own = static_cast<Class*>(type_class)->own = static_cast<const ElementClass*>(data);
  auto* object_class = static_cast<GObjectClass*>(type_class);
  object_class->set_property = [](GObject* object, guint id, const GValue* value, GParamSpec*) {
    element_of(object).set(property_of(object, id), value);
  };
  object_class->get_property = [](GObject* object, guint id, GValue* value, GParamSpec*) {
    element_of(object).get(property_of(object, id), value);
  };
  object_class->finalize = [](GObject* object) {
    delete &element_of(object);
    G_OBJECT_CLASS(parent_class())->finalize(object);
  };
  for (guint id = 0; const Property& property : own->properties)
    g_object_class_install_property(object_class, ++id, property.spec);

  auto* element_class = static_cast<GstElementClass*>(type_class);
  element_class->change_state = [](GstElement* element, GstStateChange change) {
    const GstStateChangeReturn result = parent_class()->change_state(element, change);
    if (change == GST_STATE_CHANGE_PAUSED_TO_READY) element_of(element).end_stream();
    return result;
  };
  const Description& description = own->description;
  gst_element_class_set_static_metadata(element_class, description.title, description.classification,
                                        description.summary, "The gst-cudaspectral project");
  add_template(element_class, "sink", GST_PAD_SINK, description.takes);
  add_template(element_class, "src", GST_PAD_SRC, description.gives);
}

void init_instance(GTypeInstance* instance, void* type_class) {
  Element* element = reinterpret_cast<Instance*>(instance)->element = static_cast<Class*>(type_class)->own->create();
  element->attach(GST_ELEMENT_CAST(instance));
  guard_exit();
}

}  // namespace

bool register_class(GstPlugin* plugin, const ElementClass& element_class) {
  const GTypeInfo info{.class_size = sizeof(Class),
                       .class_init = init_class,
                       .class_data = &element_class,
                       .instance_size = sizeof(Instance),
                       .instance_init = init_instance};
  const std::string name = element_class.description.name;
  const std::string type_name = text("GstSpectral", g_ascii_toupper(name[0]), name.substr(1));
  const GType type = g_type_register_static(GST_TYPE_ELEMENT, type_name.c_str(), &info, GTypeFlags{});
  return gst_element_register(plugin, name.c_str(), GST_RANK_NONE, type) != FALSE;
}

}  // namespace spectral::gst
