#include "element/observer.h"

namespace spectral::gst {

void BusObserver::plan_started(const PlanReport& report) {
  const Object<GstElement> element = element_->lock();
  if (!element) return;
  GstStructure* plan =
      gst_structure_new("spectral-plan", "backend", G_TYPE_STRING, report.is_on_gpu ? "cuda" : "cpu", "route",
                        G_TYPE_STRING, std::string(report.route).c_str(), "steps", G_TYPE_STRING,
                        std::string(report.steps).c_str(), "kernels", G_TYPE_INT, report.kernels, nullptr);
  gst_element_post_message(element.get(), gst_message_new_element(GST_OBJECT(element.get()), plan));
}

std::optional<double> BusObserver::times_left() {
  const Object<GstElement> element = element_->lock();
  for (const GstFormat format : {GST_FORMAT_TIME, GST_FORMAT_BYTES}) {
    gint64 position = 0;
    gint64 duration = 0;
    if (element && gst_element_query_duration(element.get(), format, &duration) != FALSE && duration > 0 &&
        gst_element_query_position(element.get(), format, &position) != FALSE && position > 0) {
      return static_cast<double>(duration - position) / static_cast<double>(position);
    }
  }
  return std::nullopt;
}

// An application may destroy its own context once the elements are gone.
void BusObserver::keep_context_until(std::shared_future<void> done) {
  const auto await = [](void* own, GObject*) {
    std::unique_ptr<std::shared_future<void>>(static_cast<std::shared_future<void>*>(own))->wait();
  };
  if (const Object<GstElement> element = element_->lock())
    g_object_weak_ref(G_OBJECT(element.get()), await, new std::shared_future<void>(std::move(done)));
}

}  // namespace spectral::gst
