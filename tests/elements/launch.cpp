#include "elements/launch.h"

#include <initializer_list>

#include "spectral/require.h"

namespace spectral::test {
namespace {

template <class Enum>
const char* pick(Enum value, std::initializer_list<const char*> names) {
  return names.begin()[static_cast<int>(value)];
}

std::string window_settings(const Window& window) {
  return text(" window=",
              pick(window.kind, {"hann", "rectangular", "hamming", "blackman", "blackman-harris", "flattop", "kaiser",
                                 "tukey", "sine"}),
              " window-param=", window.parameter);
}

}  // namespace

std::string caps_of(const Signal& signal) {
  return text("audio/x-raw, format=",
              pick(signal.format, {"U8", "S8", "S16LE", "S24LE", "S24_32LE", "S32LE", "F32LE", "F64LE"}),
              ", channels=", signal.channels, ", rate=", signal.rate,
              ", layout=", signal.planar ? "non-interleaved" : "interleaved");
}

std::string launch(const Frames& frames) {
  std::string channels;
  for (const int channel : frames.channels) channels += text(channels.empty() ? "" : ",", channel);
  if (channels.empty()) channels = frames.mix ? "mix" : "all";
  return text("cudaframer frame-size=", frames.frame_size, " overlap=", frames.overlap, " hop-size=", frames.hop_size,
              " fft-size=", frames.fft_size, window_settings(frames.window),
              " window-align=", pick(frames.window_align, {"start", "center"}), " center=", frames.center,
              " pad-mode=", pick(frames.pad_mode, {"zero", "reflect"}), " tail=", pick(frames.tail, {"drop", "pad"}),
              " channels=", channels, " iq=", frames.iq, " center-frequency=", frames.center_frequency,
              " remove-mean=", frames.remove_mean);
}

std::string launch(const Tiles& tiles) {
  std::string components;
  for (const int component : tiles.components)
    components += text(components.empty() ? "" : ",", (tiles.picture.rgb ? "rgba" : "yuva")[component]);
  return text("cudatile2d tile-width=", tiles.tile_width, " tile-height=", tiles.tile_height,
              " overlap=", tiles.overlap, " step-x=", tiles.step_x, " step-y=", tiles.step_y,
              " fft-width=", tiles.fft_width, " fft-height=", tiles.fft_height, window_settings(tiles.window),
              " edges=", pick(tiles.edges, {"drop", "zero", "reflect"}),
              " components=", components.empty() ? "luma" : components, " remove-mean=", tiles.remove_mean);
}

std::string launch(const Fft& fft) {
  return text("cudafft output=", pick(fft.output, {"complex", "magnitude", "power", "db", "phase"}),
              " scaling=", pick(fft.scaling, {"none", "ortho", "amplitude", "density"}), " min-db=", fft.min_db,
              " min-frequency=", fft.min_frequency, " max-frequency=", fft.max_frequency);
}

std::string launch(const Peaks& peaks) {
  return text("cudapeak max-peaks=", peaks.max_peaks, " threshold=", peaks.threshold, " prominence=", peaks.prominence,
              " min-distance=", peaks.min_distance, " min-frequency=", peaks.min_frequency,
              " max-frequency=", peaks.max_frequency,
              " interpolation=", pick(peaks.interpolation, {"parabolic", "none"}), " ignore-dc=", peaks.ignore_dc);
}

}  // namespace spectral::test
