#include "common/fusing_element.h"

#include "common/memory.h"

namespace spectral::gst {

std::optional<Work> FusingElement::join(GstBuffer* buffer, const Layout& input) {
  std::optional<Work> work = deferred_work(buffer);
  if (!work) return std::nullopt;
  if (work->run != earlier_) {
    // Someone in between may have changed the caps, and then the bytes are what counts.
    if (!work->run->demand.allows(own_demand()) || work->run->layout != input) return std::nullopt;
    Recipe recipe = work->run->recipe;
    extend(recipe);
    joined_ = make_run(std::move(recipe), work->run.get(), executor_);
    earlier_ = work->run;
  }
  work->run = joined_;
  return work;
}

void FusingElement::propose(GstQuery* allocation) {
  gst_query_add_allocation_meta(allocation, deferred_work_api(), nullptr);
}

void FusingElement::stop() {
  earlier_.reset();
  joined_.reset();
  executor_.reset();
}

}  // namespace spectral::gst
