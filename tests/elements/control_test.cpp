// Properties that follow a control source.
#include <gst/controller/controller.h>

#include <cstring>

#include "elements/audio.h"

namespace spectral::test {
namespace {

SPECTRAL_ELEMENT_SUITE(RandomControl, 12);
SPECTRAL_ELEMENT_SUITE(Control, 1);

// Value k holds from k times `period` on.
void bind_steps(const Chain& chain, const char* name, const char* property, const std::vector<double>& values,
                GstClockTime period) {
  const gst::Object<GstControlSource> source(gst_interpolation_control_source_new());
  for (GstClockTime index = 0; const double value : values)
    gst_timed_value_control_source_set(GST_TIMED_VALUE_CONTROL_SOURCE(source.get()), period * index++, value);
  GstObject* const object = GST_OBJECT(chain.element(name).get());
  gst_object_add_control_binding(object, gst_direct_control_binding_new_absolute(object, property, source.get()));
}

double property_of(const Chain& chain, const char* name, const char* property) {
  double value = 0;
  g_object_get(chain.element(name).get(), property, &value, nullptr);
  return value;
}

// The sizes give teams that share a warp, and whole blocks.
TEST_P(RandomControl, EachFrameOfEachChannelHasItsOwnBand) {
  const int size = std::array{16, 62, 400, 4096}.at(GetParam().seed % 4);
  const Frames frames{
      .signal = {.channels = between(random_, 1, 3), .rate = size}, .frame_size = size, .overlap = 0, .center = false};
  const int count = between(random_, 20, 90);
  std::vector<double> lows(count);
  std::vector<double> highs(count);
  for (int frame = 0; frame < count; ++frame) {
    lows[frame] = between(random_, 0, size / 4) - 0.5;
    highs[frame] = between(random_, size / 4, size / 2) + 0.5;
  }
  Channels signal = noise(random_, frames.signal.channels, count * size);
  const Bytes bytes = encode(frames, signal);
  const bool is_fused = GetParam().seed % 3 > 0;
  Chain chain(text(launch(frames), " ! cudafft ! ", is_fused ? "" : "identity drop-allocation=true ! ",
                   "cudafftfilter name=low ! cudafftfilter name=high"),
              caps_of(frames.signal));
  bind_steps(chain, "low", "min-frequency", lows, GST_SECOND);
  bind_steps(chain, "high", "max-frequency", highs, GST_SECOND);
  chain.push_all(bytes, between(random_, 1, static_cast<int>(bytes.size())));

  std::vector<Row> expected = reference_bins(reference_dft(reference_frames(frames, signal)), {});
  for (std::size_t row = 0; row < expected.size(); ++row) {
    const std::size_t frame = row / frames.signal.channels;
    for (int bin = 0; bin <= size / 2; ++bin) expected[row][bin] *= bin > lows[frame] && bin < highs[frame] ? 1 : 0;
  }
  EXPECT_LE(relative_error(chain.finish_floats(), flatten(expected, true)), kFftTolerance);
  EXPECT_EQ(chain.plans().size(), is_fused ? 1 : 2);
  EXPECT_EQ(property_of(chain, "low", "min-frequency"), lows.back());
}

TEST_P(RandomControl, EachFrameHasItsOwnThreshold) {
  const int size = std::array{16, 62, 400, 4096}.at(GetParam().seed % 4);
  std::vector<double> thresholds(between(random_, 20, 90));
  for (double& threshold : thresholds) threshold = one_of(random_, {-25, -15});
  Chain chain(text("cudaframer overlap=0 center=false frame-size=", size,
                   " ! cudafft ! cudapeak name=peak max-peaks=", one_of(random_, {1, 3})),
              caps_of({.rate = size}));
  bind_steps(chain, "peak", "threshold", thresholds, GST_SECOND);
  chain.push_all(samples(tone(4.0 / size, size * static_cast<int>(thresholds.size()), 0.1)),
                 between(random_, 1, 100) * size);
  const Floats slots = chain.finish_floats();
  for (std::size_t frame = 0; frame < thresholds.size(); ++frame)
    EXPECT_EQ(std::isnan(slots.at(frame * slots.size() / thresholds.size())), thresholds[frame] > -20) << frame;
}

TEST_P(Control, TheLastValueOutlastsItsBindingAndAnotherChange) {
  Chain chain("cudaframer frame-size=20 overlap=0 center=false ! cudafft ! cudapeak name=peak", caps_of(kMono));
  int notified = 0;
  g_signal_connect_swapped(chain.element("peak").get(), "notify::threshold", G_CALLBACK(+[](int* count) { ++*count; }),
                           &notified);
  bind_steps(chain, "peak", "threshold", {-30, -10}, 20 * GST_MSECOND);
  chain.push_all(samples(tone(0.2, 40, 0.1)));
  EXPECT_EQ(notified, 1);
  gst_object_set_control_binding_disabled(GST_OBJECT(chain.element("peak").get()), "threshold", TRUE);
  chain.push_all(samples(tone(0.2, 20, 0.1)));
  chain.set("peak", "ignore-dc", "false");
  chain.push_all(samples(tone(0.2, 20, 0.1)));
  chain.set("peak", "threshold", "-120");
  chain.push_all(samples(tone(0.2, 20, 0.1)));
  const Floats slots = chain.finish_floats();
  for (int frame = 0; frame < 5; ++frame)
    EXPECT_EQ(std::isnan(slots.at(4 * frame + 2)), frame >= 1 && frame <= 3) << frame;
}

}  // namespace
}  // namespace spectral::test
