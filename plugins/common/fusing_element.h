// The base of the elements that take deferred work, and join its run.
#pragma once

#include <optional>

#include "common/computing.h"

namespace spectral::gst {

class FusingElement : public ComputingBase {
 protected:
  // Adds this element's part to the recipe of a run that it joins.
  virtual void extend(Recipe& /*recipe*/) const {}
  // The work that is deferred in `buffer`, with this element at the end of its run, if that can be.
  std::optional<Work> join(GstBuffer* buffer, const Layout& input);

  void forget_runs() override { earlier_.reset(); }
  void propose(GstQuery* allocation) override;
  void stop() override;

 private:
  std::shared_ptr<const Run> earlier_;
  std::shared_ptr<const Run> joined_;  // That, with this element.
  std::shared_ptr<Executor> executor_;
};

}  // namespace spectral::gst
