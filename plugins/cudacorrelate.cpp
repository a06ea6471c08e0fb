#include "common/debug.h"
#include "element/registration.h"
#include "element/step_element.h"
#include "negotiation/layout_caps.h"
#include "negotiation/queries.h"
#include "timing/lateness.h"

namespace spectral::gst {
namespace {

// The Stream keeps the references. This element sees to pictures that are lost or late.
class CorrelateElement final : public StepElement {
  void process(Buffer buffer) override {
    const FrameTimes& times = admit(buffer.get());
    if (times.count() > 0 && (!times.is_picture() || follows_on(times.first()))) compute(std::move(buffer));
  }

  // Forgets the reference if pictures were lost on the way. False for the second of a pair that has lost its first.
  bool follows_on(std::int64_t picture) {
    const Reference reference = std::get<Correlate>(settings().step).reference;
    const std::optional<std::int64_t> last = std::exchange(last_picture_, picture);
    if (!last || picture <= *last + 1 || reference == Reference::first) return true;
    log(Category::breaks, element(), "pictures are missing after number ", *last, ", so the reference is dropped");
    StepElement::reset(Reset::gap);
    return reference != Reference::pair || picture % 2 == 0;
  }

  void deliver(Batch&& results, const FrameTimes& times, std::int64_t index) override {
    if (times.is_picture() && lateness_.is_late(element(), segment(), times.time(0), times.picture_duration())) return;
    StepElement::deliver(std::move(results), times, index);
  }

  // No result waits for later frames, and a picture keeps its reference over a break, as when two files follow each
  // other.
  void drain() override {}

  void reset(Reset reason) override {
    if (reason == Reset::gap && has_stream() && input_layout().dimensions == 2) return;
    StepElement::reset(reason);
    last_picture_.reset();
    lateness_.reset();
  }

  // A picture that was dropped before this element would spoil a result, so late results are dropped here.
  bool source_event(Event event) override {
    if (GST_EVENT_TYPE(event.get()) != GST_EVENT_QOS || !spans_pictures())
      return Element::source_event(std::move(event));
    const bool drops =
        any_peer_answers(sink_pad(), kMayDropQuery) && !any_peer_answers(source_pad(), kEveryPictureQuery);
    drops ? lateness_.observe(event.get()) : lateness_.reset();
    return true;
  }

  bool query(GstPad* pad, GstQuery* query) override {
    return (is_custom_query(query, kEveryPictureQuery) && spans_pictures()) || StepElement::query(pad, query);
  }

  bool spans_pictures() { return std::get<Correlate>(published_settings()->step).reference != Reference::channel; }

  Lateness lateness_;
  std::optional<std::int64_t> last_picture_;
};

const Registration kCorrelate([] {
  return ElementClass{"cudacorrelate",          "Correlator", "Filter/Analyzer", kBinsCaps, kBinsCaps,
                      create<CorrelateElement>, {},           Correlate{}};
});

}  // namespace
}  // namespace spectral::gst
