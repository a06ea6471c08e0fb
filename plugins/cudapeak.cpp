#include "element/registration.h"
#include "element/step_element.h"
#include "memory/memory.h"
#include "negotiation/layout_caps.h"
#include "peaks/peak_messages.h"

namespace spectral::gst {
namespace {

struct PeakSettings {
  bool post_messages = true;
  GstClockTime interval = 100 * GST_MSECOND;
};

class PeakElement final : public StepElement {
  void deliver(Batch&& results, const FrameTimes& times, std::int64_t index) override {
    const auto& [post_messages, interval] = own<PeakSettings>();
    const std::int64_t count = results.frames;
    Buffer output = stamped(std::move(results), times, index);
    if (messages_ && (!post_messages || messages_->interval() != interval)) {
      messages_->finish();
      messages_.reset();
    }
    if (post_messages) {
      if (!messages_) messages_.emplace(element(), budget_, segment(), output_layout(), interval);
      messages_->add(reinterpret_cast<const float*>(host_bytes(output.get()).get()), times, index, count, frames_);
    }
    frames_ += count;
    push(std::move(output));
  }

  void drain() override {
    if (messages_) messages_->finish();
  }

  void reset(Reset reason) override {
    StepElement::reset(reason);
    messages_.reset();
    if (reason >= Reset::flush) frames_ = 0;
  }

  MessageBudget budget_;
  std::optional<PeakMessages> messages_;
  std::int64_t frames_ = 0;
};

const Registration kPeak([] {
  return ElementClass{
      "cudapeak",
      "Peak search",
      "Filter/Analyzer",
      kBinsCaps,
      kPeaksCaps,
      create<PeakElement>,
      {},
      Peaks{},
      own_settings<PeakSettings>(
          {bound(&PeakSettings::post_messages, {"post-messages", "Post a spectral-peaks message for each interval"}),
           bound(&PeakSettings::interval,
                 {"interval", "The time between messages; 0 posts one for every frame", "ns"})})};
});

}  // namespace
}  // namespace spectral::gst
