// libFuzzer targets for the parsers. SPECTRAL_FUZZ names one: caps, lists or npy.
#include <sanitizer/lsan_interface.h>

#include <cstdlib>
#include <string>

#include "audio/audio_format.h"
#include "core/steps.h"
#include "files/table.h"
#include "negotiation/layout_caps.h"
#include "video/video_format.h"

namespace spectral::gst {
namespace {

void video(const VideoFormat& format) {
  layout_of({Tiles{.picture = format.picture(format.info().width, format.info().height)}, {}});
}

// Whatever is accepted must come back the same from its own caps.
void caps(const std::string& input) {
  // GStreamer's own parser leaks on some malformed text.
  __lsan_disable();
  const Caps given(gst_caps_from_string(input.c_str()));
  __lsan_enable();
  if (!given || gst_caps_get_size(given.get()) != 1) return;
  if (input.starts_with("audio")) return static_cast<void>(layout_of({Frames{AudioFormat(given.get()).signal()}, {}}));
  if (input.starts_with("video")) return video(VideoFormat(given.get()));
  const Layout layout = to_layout(given.get());
  const Caps again = to_caps(layout, given.get());
  if (frame_shape(to_layout(again.get())) != frame_shape(layout)) std::abort();
  layout_of({Rows{layout}, {layout.content == Content::frames ? Step(Fft{}) : Step(Peaks{})}});
}

void lists(const std::string& input) {
  static const AudioFormat audio(Caps(gst_caps_from_string("audio/x-raw, format=F32LE, rate=8000, channels=6")).get());
  static const VideoFormat video(Caps(gst_caps_from_string("video/x-raw, format=A420, width=64, height=64")).get());
  if (input.starts_with('a')) {
    Source frames = Frames{audio.signal()};
    for (const Setting& setting : description_of(frames).settings) {
      if (setting.name == std::string_view("channels")) setting.set(address_of(frames), input.substr(1));
    }
    layout_of({frames, {}});
  } else {
    layout_of({Tiles{.picture = video.picture(64, 64), .component_names = input}, {}});
  }
}

}  // namespace
}  // namespace spectral::gst

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace spectral::gst;
  static const std::string target = (gst_init(nullptr, nullptr), std::getenv("SPECTRAL_FUZZ"));
  try {
    if (target == "caps") caps({data, size});
    if (target == "lists") lists({data, size});
    if (target == "npy") spectral::npy_table({data, size}, {"location", "value", "no table"});
  } catch (const spectral::SettingsError&) {
  } catch (const StreamError&) {
  }
  return 0;
}
