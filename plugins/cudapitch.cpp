#include "audio/signal_element.h"
#include "element/registration.h"
#include "negotiation/layout_caps.h"
#include "peaks/peak_poster.h"

namespace spectral::gst {
namespace {

class PitchElement final : public SignalElement {
  void deliver(Batch&& results) override {
    const FrameTimes times = times_of(results);
    const std::shared_ptr<const Layout> layout = results.layout;
    Buffer output = buffer_of(std::move(results));
    times.stamp(output.get(), 0, times.count());
    poster_.add(element(), segment(), own<PosterSettings>(), *layout, output.get(), times, 0);
    push(std::move(output));
  }

  void drain() override {
    SignalElement::drain();
    poster_.finish();
  }

  void reset(Reset reason) override {
    SignalElement::reset(reason);
    poster_.reset(reason);
  }

  PeakPoster poster_;
};

const Registration kPitch([] {
  return ElementClass{"cudapitch",  "Pitch finder", "Filter/Analyzer/Audio",
                      audio_caps(), kPeaksCaps,     create<PitchElement>,
                      {},           Pitch{},        poster_settings()};
});

}  // namespace
}  // namespace spectral::gst
