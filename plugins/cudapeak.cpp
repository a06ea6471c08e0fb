#include "element/registration.h"
#include "element/step_element.h"
#include "negotiation/layout_caps.h"
#include "peaks/peak_poster.h"

namespace spectral::gst {
namespace {

class PeakElement final : public StepElement {
  void deliver(Batch&& results, const FrameTimes& times, std::int64_t index) override {
    Buffer output = stamped(std::move(results), times, index);
    poster_.add(element(), segment(), own<PosterSettings>(), output_layout(), output.get(), times, index);
    push(std::move(output));
  }

  void drain() override { poster_.finish(); }

  void reset(Reset reason) override {
    StepElement::reset(reason);
    poster_.reset(reason);
  }

  PeakPoster poster_;
};

const Registration kPeak([] {
  return ElementClass{"cudapeak", "Peak search", "Filter/Analyzer", kBinsCaps, kPeaksCaps, create<PeakElement>,
                      {},         Peaks{},       poster_settings()};
});

}  // namespace
}  // namespace spectral::gst
