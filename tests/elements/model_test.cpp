// Random chains and streams. Each stretch between two breaks is a signal of its own, whatever ended the one before.
#include <algorithm>

#include "elements/audio.h"

namespace spectral::test {
namespace {

SPECTRAL_ELEMENT_SUITE(Model, 60);

enum class End { frames, bins, filtered, inverse, signal, average };
enum class Break { discont, segment, segment_done, stream_start, rate, channels };

std::string random_chain(std::mt19937& random, const Frames& frames, End end) {
  const Strings loop{"cudafft", "cudafftfilter", "cudaifft", "cudaoverlapadd"};
  std::string elements = launch(frames) + text(" n-threads=", between(random, 1, 2));
  for (const std::string& step : end == End::average ? Strings{"cudafft", "cudaaverage"}
                                                     : Strings(loop.begin(), loop.begin() + static_cast<int>(end))) {
    const std::string tee = text("t", random());
    elements += one_of<std::string>(random, {" ! ", " ! ", " ! queue max-size-buffers=2 ! ", " ! tee ! identity ! ",
                                             text(" ! tee name=", tee, " ! fakesink async=false ", tee, ". ! ")});
    elements += step;
  }
  return elements;
}

// A DISCONT is left to the next buffer.
void send_break(const Chain& chain, Break kind, int number, Signal& signal) {
  GstSegment segment{};
  gst_segment_init(&segment, GST_FORMAT_TIME);
  segment.base = number * GST_SECOND;
  if (kind == Break::segment) chain.send(gst_event_new_segment(&segment));
  if (kind == Break::segment_done) chain.send(gst_event_new_segment_done(GST_FORMAT_TIME, 0));
  if (kind == Break::stream_start) chain.send(gst_event_new_stream_start(text(number).c_str()));
  if (kind == Break::rate) signal.rate += 1000;
  if (kind == Break::channels) signal.channels = signal.channels % 6 + 2 - signal.channels % 2;
  chain.set_caps(caps_of(signal));
}

void push_in_pieces(const Chain& chain, std::mt19937& random, std::span<const std::uint8_t> bytes, int flags) {
  while (!bytes.empty()) {
    const std::size_t size = between(random, 1, static_cast<int>(bytes.size()));
    chain.push(to_buffer(bytes.first(size), GST_CLOCK_TIME_NONE, std::exchange(flags, 0)));
    if (one_in(random, 3)) gst_harness_push_upstream_event(chain.harness(), gst_event_new_reconfigure());
    bytes = bytes.subspan(size);
  }
}

// Noise, of which a part may come as a GAP event.
Channels push_stretch(const Chain& chain, std::mt19937& random, const Frames& frames, int flags) {
  const int length = between(random, 2, 5 * frames.fft_size);
  const int gap_begin = between(random, 1, length);
  const int gap_end = one_in(random, 2) ? gap_begin : between(random, gap_begin, length);
  Channels signal = noise(random, frames.signal.channels, length);
  // Unsigned IQ has no zero, and its silence is the code just above.
  const double silence = frames.iq && frames.signal.format == SampleFormat::u8 ? 0.5 / 128 : 0;
  for (std::vector<double>& channel : signal)
    std::fill(channel.begin() + gap_begin, channel.begin() + gap_end, silence);
  const Bytes bytes = encode(frames, signal);
  const std::size_t stride = bytes.size() / length;
  push_in_pieces(chain, random, std::span(bytes).first(gap_begin * stride), flags);
  if (gap_end > gap_begin) chain.send(gst_event_new_gap(0, (gap_end - gap_begin) * GST_SECOND / frames.signal.rate));
  push_in_pieces(chain, random, std::span(bytes).subspan(gap_end * stride), 0);
  return signal;
}

std::vector<double> expected_of(const Frames& frames, const Channels& signal, End end) {
  const Table rows = reference_frames(frames, signal);
  if (end == End::frames || end == End::inverse) return flatten(rows.rows, frames.iq);
  if (end == End::bins || end == End::filtered) return flatten(reference_bins(reference_dft(rows), {}), true);
  std::vector<double> values;
  if (end == End::signal) {
    for (std::size_t at = 0; at < signal.size() * signal[0].size(); ++at)
      values.push_back(signal[at % signal.size()][at / signal.size()]);
    return values;
  }
  const std::vector<double> powers = flatten(reference_bins(reference_dft(rows), {.output = Output::power}), false);
  const std::size_t count = rows.rows.size() / (frames.mix ? 1 : signal.size() / (frames.iq ? 2 : 1));
  values.resize(count > 0 ? powers.size() / count : 0);
  for (std::size_t at = 0; at < powers.size(); ++at)
    values[at % values.size()] += powers[at] / static_cast<double>(count);
  return values;
}

TEST_P(Model, AnyChainSplitAndBreakMatchesTheReference) {
  Frames frames = random_frames(random_, one_of(random_, {16, 22, 60, 256}));
  frames.signal.planar = false;
  frames.channels = {};
  const End end = any_up_to(random_, End::average);
  if (end == End::signal) frames.signal.format = SampleFormat::f32;
  const std::string elements = random_chain(random_, frames, end);
  Chain chain(elements, caps_of(frames.signal), one_in(random_, 2));
  std::vector<double> expected;
  for (int stretch = 1; stretch <= 6; ++stretch) {
    const Break kind = any_up_to(random_, Break::channels);
    send_break(chain, kind, stretch, frames.signal);
    const Channels signal = push_stretch(chain, random_, frames, kind == Break::discont ? GST_BUFFER_FLAG_DISCONT : 0);
    std::ranges::copy(expected_of(frames, signal, end), std::back_inserter(expected));
  }
  // The manual's bound for a round trip of any geometry.
  EXPECT_LE(relative_error(chain.finish_floats(), expected), end == End::signal ? 2e-4 : kFftTolerance) << elements;
}

}  // namespace
}  // namespace spectral::test
