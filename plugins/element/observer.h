#pragma once

#include "common/handles.h"
#include "stream/observer.h"

namespace spectral::gst {

// Puts what an element's Stream reports on the bus. It may outlive the element.
class BusObserver final : public Observer {
 public:
  explicit BusObserver(GstElement* element) : element_(std::make_shared<WeakElement>(element)) {}

  const std::shared_ptr<const WeakElement>& element() const { return element_; }

  void plan_started(const PlanReport& report) override;
  void warn(const std::string& warning) override { post_warning(element_->lock().get(), warning); }
  std::optional<double> times_left() override;
  void keep_context_until(std::shared_future<void> done) override;

 private:
  std::shared_ptr<const WeakElement> element_;
};

}  // namespace spectral::gst
