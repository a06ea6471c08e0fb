#include "audio/signal_element.h"
#include "core/geometry.h"
#include "element/registration.h"
#include "timing/sample_times.h"

namespace spectral::gst {
namespace {

constexpr const char* kFloatAudioCaps = "audio/x-raw, format=F32LE, layout=interleaved";

class ConvolveElement final : public SignalElement {
  // Channels keep their positions if there are as many.
  Caps caps_of(const Layout& output, const GstCaps* input) const override {
    const auto channels = static_cast<int>(output.rows_per_frame());
    Caps caps(gst_caps_from_string(text(kFloatAudioCaps, ", rate=", output.rate, ", channels=", channels).c_str()));
    const GValue* const mask = gst_structure_get_value(gst_caps_get_structure(input, 0), "channel-mask");
    if (mask != nullptr && channels == AudioFormat(input).signal().channels) {
      gst_caps_set_value(caps.get(), "channel-mask", mask);
    } else if (channels > 2) {
      gst_caps_set_simple(caps.get(), "channel-mask", GST_TYPE_BITMASK, guint64{0}, nullptr);
    }
    return caps;
  }

  void deliver(Batch&& samples) override {
    Buffer output = buffer_of(Batch(samples));
    times_.stamp(output.get(), samples, origin());
    push_as_is(std::move(output));
  }

  SampleTimes times_;
};

const Registration kConvolve([] {
  return ElementClass{"cudaconvolve",
                      "Convolver",
                      "Filter/Effect/Audio",
                      audio_caps(),
                      text(kFloatAudioCaps, ", rate=[1, 2147483647], channels=[1, ", kMaxChannels, "]"),
                      create<ConvolveElement>,
                      {},
                      Convolve{}};
});

}  // namespace
}  // namespace spectral::gst
