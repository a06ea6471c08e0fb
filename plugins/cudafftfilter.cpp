#include <deque>

#include "core/steps.h"
#include "element/registration.h"
#include "element/step_element.h"
#include "negotiation/layout_caps.h"
#include "source/source_event.h"

namespace spectral::gst {
namespace {

// With a depth, spectra leave some pictures late. This element holds their sources back for as long.
class FilterElement final : public StepElement {
  void configure(const GstCaps* input) override {
    StepElement::configure(input);
    int pictures = 0;
    int seconds = 1;
    gst_structure_get_fraction(gst_caps_get_structure(input, 0), "framerate", &pictures, &seconds);
    set_latency(pictures > 0 ? gst_util_uint64_scale(lookahead_of(settings().step), GST_SECOND * seconds, pictures)
                             : 0);
  }

  bool sink_event(Event event) override {
    if (!source_in(event.get()) || (held_sources_.empty() && lookahead_of(settings().step) == 0))
      return StepElement::sink_event(std::move(event));
    held_sources_.push_back(std::move(event));
    return true;
  }

  void deliver(Batch&& results, const FrameTimes& times, std::int64_t index) override {
    for (; !held_sources_.empty() && std::cmp_less_equal(source_in(held_sources_.front().get())->number, times.first());
         held_sources_.pop_front())
      StepElement::sink_event(std::move(held_sources_.front()));
    StepElement::deliver(std::move(results), times, index);
  }

  // A source comes before the buffer that has the flag DISCONT.
  void reset(Reset reason) override {
    StepElement::reset(reason);
    if (reason != Reset::gap) held_sources_.clear();
  }

  std::deque<Event> held_sources_;
};

const Registration kFilter([] {
  return ElementClass{
      "cudafftfilter", "Spectral filter", "Filter/Effect", kBinsCaps, kBinsCaps, create<FilterElement>, {}, Filter{}};
});

}  // namespace
}  // namespace spectral::gst
