#include "common/layout_caps.h"
#include "common/memory.h"
#include "common/registration.h"
#include "common/step_element.h"
#include "elements.h"
#include "peaks/peak_messages.h"

namespace spectral::gst {
namespace {

struct PeakSettings : Peaks, Wish {
  bool post_messages = true;
  GstClockTime interval = 100 * GST_MSECOND;
};

class PeakElement final : public Computing<PeakSettings, StepElement> {
 public:
  static Description description() {
    return {"cudapeak", "Peak search", "Filter/Analyzer", "Finds the strongest peaks of each spectrum or correlation",
            kBinsCaps,  kPeaksCaps};
  }

  static void list(Properties<Settings>& properties) {
    list_wish(properties);
    properties.add("max-peaks", "Peaks a row, 1 to 256", &Peaks::max_peaks);
    properties.add("threshold", "The lowest level of a peak, in dBFS", &Peaks::threshold, GST_PARAM_CONTROLLABLE);
    properties.add("prominence", "How far a peak stands out, in dB, as SciPy measures it (1-D only)",
                   &Peaks::prominence);
    properties.add("min-distance", "The least distance between peaks, in bins", &Peaks::min_distance);
    properties.add("min-frequency", "The lowest frequency of a peak, in Hz or cycles a pixel", &Peaks::min_frequency,
                   GST_PARAM_CONTROLLABLE);
    properties.add("max-frequency", "The highest frequency of a peak, in Hz or cycles a pixel", &Peaks::max_frequency,
                   GST_PARAM_CONTROLLABLE);
    properties.add("max-lag", "The longest lag of a correlation's peak, in seconds or pixels", &Peaks::max_lag,
                   GST_PARAM_CONTROLLABLE);
    properties.add("interpolation", "How a peak is placed between bins", &Peaks::interpolation);
    properties.add("ignore-dc", "Bin 0 of a real spectrum is never a peak", &Peaks::ignore_dc);
    properties.add("post-messages", "Post a spectral-peaks message for each interval", &Settings::post_messages);
    properties.add("interval", "Nanoseconds between messages; 0 posts one for every frame", &Settings::interval);
  }

 private:
  Step step() const override { return Peaks(settings()); }

  void deliver(Buffer output, const FrameTimes& times, std::int64_t index, std::int64_t count) override {
    if (messages_ && (!settings().post_messages || messages_->interval() != settings().interval)) {
      drain();
      reset();
    }
    if (settings().post_messages) {
      if (!messages_) messages_.emplace(element(), budget_, segment(), output_layout(), settings().interval);
      const std::shared_ptr<const std::byte> bytes = host_bytes(output.get());
      for (std::int64_t frame = 0; frame < count; ++frame) {
        messages_->add(reinterpret_cast<const float*>(bytes.get() + frame * output_layout().frame_bytes()), times,
                       index + frame, frames_ + frame);
      }
    }
    frames_ += count;
    push(std::move(output));
  }

  void drain() override {
    if (messages_) messages_->finish();
  }

  void reset() override { messages_.reset(); }

  void rewind() override {
    StepElement::rewind();
    frames_ = 0;
  }

  MessageBudget budget_;
  std::optional<PeakMessages> messages_;
  std::int64_t frames_ = 0;
};

}  // namespace

bool register_peak(GstPlugin* plugin) { return register_element<PeakElement>(plugin); }

}  // namespace spectral::gst
