#include "steps/frames/frames.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/geometry.h"
#include "core/window.h"
#include "spectral/require.h"

namespace spectral {
namespace {

struct Framing {
  Axis axis;
  int span;       // What a frame covers of the extended signal.
  int extension;  // Added at each end of the signal.
  int reflected;  // The extension, if it mirrors the signal.
};

Framing framing_of(const Frames& frames) {
  Axis axis = make_axis({"frame-size", frames.frame_size}, frames.overlap, {"hop-size", frames.hop_size},
                        {"fft-size", frames.fft_size}, kMaxFrameSize);
  const int span = frames.window_align == WindowAlign::center ? axis.fft_size : axis.size;
  const int extension = frames.center ? span / 2 : 0;
  axis.offset = (span - axis.size) / 2;
  axis.origin = axis.offset - extension;
  return {axis, span, extension, frames.pad_mode == PadMode::reflect ? extension : 0};
}

// Real channels, or pairs of I and Q.
int available_channels(const Frames& frames) {
  const int channels = frames.signal.channels;
  require(channels >= 1 && channels <= kMaxChannels, "the input has channels=", channels, ": use 1 to ", kMaxChannels);
  require(!frames.iq || channels % 2 == 0, "iq=true needs pairs of channels, and the input has ", channels,
          ": give it an even number, or set iq=false");
  return frames.iq ? channels / 2 : channels;
}

std::vector<int> row_channels(const Frames& frames) {
  const int available = available_channels(frames);
  require(!frames.mix || frames.channels.empty(), "channels cannot be both a mix and a list");
  require(frames.channels.size() <= kMaxChannels, "channels lists ", frames.channels.size(), " channels: list at most ",
          kMaxChannels);
  for (const int channel : frames.channels) {
    require(channel >= 0 && channel < available, "channels names ", channel, ", and the input has ", available,
            frames.iq ? " IQ pairs" : " channels", ": use 0 to ", available - 1);
  }
  if (!frames.channels.empty()) return frames.channels;
  std::vector<int> all(frames.mix ? 1 : available);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

}  // namespace

Layout source_layout(const Frames& frames) {
  require(frames.signal.rate >= 1, "the input has rate=", frames.signal.rate, ": use 1 or more");
  require(std::isfinite(frames.center_frequency), "center-frequency=", frames.center_frequency, " is not finite");
  Layout layout{.x = framing_of(frames).axis,
                .window = resolve(frames.window),
                .grids = {Grid{.components = row_channels(frames)}},
                .rate = frames.signal.rate,
                .iq = frames.iq,
                .center_frequency = frames.center_frequency};
  check_frame_bytes(layout);
  return layout;
}

FrameSource frame_source(const Frames& frames) {
  const Framing framing = framing_of(frames);
  std::vector<int> channels = row_channels(frames);
  const FrameShape shape{.format = frames.signal.format,
                         .source_channels = frames.signal.channels,
                         .planar = frames.signal.planar,
                         .parts = frames.iq ? 2 : 1,
                         .channels = static_cast<int>(channels.size()),
                         .listed = !frames.channels.empty(),
                         .mixed = frames.mix ? available_channels(frames) : 1,
                         .size = framing.axis.size,
                         .hop = framing.axis.step,
                         .fft_size = framing.axis.fft_size,
                         .offset = framing.axis.offset,
                         .reflected = framing.reflected,
                         .remove_mean = frames.remove_mean,
                         .windowed = frames.window.kind != WindowKind::rectangular};
  const double gain = 1 / (double{full_scale(shape.format)} * shape.mixed);
  return {shape, window_table(resolve(frames.window), shape.windowed ? shape.size : 1, gain), std::move(channels)};
}

FrameSource dense_frame_source(const Layout& layout) {
  const int parts = layout.iq ? 2 : 1;
  const int size = layout.x.fft_size;
  return {{.source_channels = parts, .parts = parts, .size = size, .hop = size, .fft_size = size}, {1.0F}, {0}};
}

std::int64_t frame_count(const Frames& frames, std::int64_t length, bool ended) {
  const auto [axis, span, extension, reflected] = framing_of(frames);
  const std::int64_t hop = axis.step;
  const auto starts_up_to = [hop](std::int64_t last) { return last < 0 ? 0 : 1 + last / hop; };
  if (length <= 0) return 0;
  const std::int64_t whole = frames.tail == Tail::pad ? divide_up(length + extension, hop)
                                                      : starts_up_to(length + std::int64_t{2} * extension - span);
  if (ended) return whole;
  if (reflected > 0 && -axis.origin >= length) return 0;
  return std::min(whole, starts_up_to(length - axis.origin - axis.size));
}

SampleRange samples_read(const Frames& frames, std::int64_t first, std::int64_t count, std::int64_t length) {
  if (count <= 0) return {};
  const Framing framing = framing_of(frames);
  const std::int64_t low = first * framing.axis.step + framing.axis.origin;
  const std::int64_t high = low + (count - 1) * framing.axis.step + framing.axis.size;
  SampleRange range{low, high};
  if (framing.reflected > 0) {
    range = {std::min(low, 2 * length - 1 - std::min(high, length + framing.reflected)), std::max(high, 1 - low)};
  }
  return {std::clamp<std::int64_t>(range.begin, 0, length), std::clamp<std::int64_t>(range.end, 0, length)};
}

}  // namespace spectral
