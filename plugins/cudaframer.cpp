#include "audio/signal_element.h"
#include "core/steps.h"
#include "element/registration.h"
#include "negotiation/layout_caps.h"

namespace spectral::gst {
namespace {

class Framer final : public SignalElement {
  Recipe recipe_for(const Signal& signal, TableFile& file) const override {
    Frames frames = std::get<Frames>(settings().source);
    frames.signal = signal;
    return {resolved(frames, file), {}};
  }

  void deliver(Batch&& frames) override {
    const FrameTimes times = times_of(frames);
    push_rows(std::move(frames), [&](GstBuffer* output) { times.stamp(output, 0, times.count()); });
  }
};

const Registration kFramer([] {
  return ElementClass{"cudaframer",   "Framer", "Filter/Analyzer/Audio", audio_caps(), kFramesCaps,
                      create<Framer>, Frames{}};
});

}  // namespace
}  // namespace spectral::gst
