#include "audio/signal_element.h"

#include <gst/audio/audio.h>

#include <algorithm>

#include "core/steps.h"
#include "negotiation/layout_caps.h"
#include "timing/segments.h"

namespace spectral::gst {
namespace {

// Input from this size up is read where it lies. What has to be converted or made up goes in slices of this size.
constexpr std::int64_t kLargeBytes = 128 << 10;
// So much that was copied leaves as frames, even though more is at hand.
constexpr std::int64_t kBatchBytes = 4 << 20;

}  // namespace

Recipe SignalElement::recipe_for(const Signal& signal, TableFile& file) const {
  const Frames frames = frames_for(settings().step, signal);
  return {frames, {resolved(settings().step, layout_of({frames, {}}), file)}};
}

Caps SignalElement::caps_of(const Layout& output, const GstCaps* input) const { return to_caps(output, input); }

std::optional<Format> SignalElement::check(const Format& input) {
  TableFile file = file_;
  const Recipe recipe = recipe_for(AudioFormat(input.caps.get()).signal(), file);
  const Layout output = layout_of(recipe);
  const auto& frames = std::get<Frames>(recipe.source);
  if (state_ && state_->frames == frames && output == stream().layout()) return std::nullopt;
  return Format{caps_of(output, input.caps.get()), recipe.steps.empty() ? std::optional(frames) : std::nullopt};
}

void SignalElement::configure(const GstCaps* input) {
  const AudioFormat format(input);
  const Recipe recipe = recipe_for(format.signal(), file_);
  const auto& frames = std::get<Frames>(recipe.source);
  const bool continues = state_ && state_->format == format;
  if (!continues) break_stream("the audio format changes");
  run(recipe);
  if (continues && state_->frames != frames) reframe(frames);
  announce(input, caps_of(stream().layout(), input));
  if (!continues) {
    const GstClockTimeDiff now = state_ ? state_->timeline.origin() : 0;
    state_.emplace(State{format, frames, Timeline(frames.signal.rate, now)});
  }
  set_latency(samples_to_time(frames.frame_size, frames.signal.rate));
}

FrameTimes SignalElement::times_of(const Batch& frames) {
  return state_->timeline.next_frames(*frames.layout, state_->base, frames.first_frame, frames.frames);
}

// Sends the last frames of the old framing. The frames break here but not the signal, which an overlap-add carries
// on.
void SignalElement::reframe(const Frames& frames) {
  emit();
  state_->frames = frames;
  state_->base = state_->length();
  state_->bytes %= state_->format.stride();
  mark_discont();
}

void SignalElement::process(Buffer buffer) {
  const AudioFormat& format = state_->format;
  const std::int64_t size = format.size_of(buffer.get());
  if (GST_BUFFER_FLAG_IS_SET(buffer.get(), GST_BUFFER_FLAG_GAP) && size == 0) {
    return add_silence(GST_BUFFER_PTS(buffer.get()), GST_BUFFER_DURATION(buffer.get()));
  }
  const SampleRange kept = admit(GST_BUFFER_PTS(buffer.get()), size / format.stride());
  const std::int64_t begin = kept.begin * format.stride();
  const std::int64_t end = kept.end == size / format.stride() ? size : kept.end * format.stride();
  if (begin >= end) return;
  if (GST_BUFFER_FLAG_IS_SET(buffer.get(), GST_BUFFER_FLAG_GAP)) return add_silence(end - begin);
  const std::shared_ptr<const std::byte> data = share_bytes(buffer.get());
  if (format.is_native() && end - begin >= kLargeBytes && !sends_source()) {
    stream().push(Block{{data, data.get() + begin}}, end - begin);
    state_->bytes += end - begin;
    return emit();
  }
  add_slices(end - begin, [&](std::int64_t done, std::span<std::byte> to) {
    format.convert(buffer.get(), data.get(), begin + done, to);
  });
}

// Which of `count` samples at `time` lie in the segment. If they do not follow on the last, the stream breaks.
SampleRange SignalElement::admit(GstClockTime time, std::int64_t count) {
  progress_ = std::max(progress_, Progress::samples);
  const Timeline::Verdict verdict = state_->timeline.judge(segment(), time, count, state_->length());
  if (verdict.breaks) break_stream("the timestamps jump");
  state_->timeline.anchor(verdict);
  return verdict.kept;
}

template <class Fill>
void SignalElement::add_slices(std::int64_t bytes, const Fill& fill) {
  const std::int64_t slice = std::max<std::int64_t>(1, kLargeBytes / state_->format.stride()) * state_->format.stride();
  for (std::int64_t done = 0; done < bytes && flowing(); done += slice) {
    const std::int64_t size = std::min(slice, bytes - done);
    fill(done, stream().push_uninitialized(size));
    state_->bytes += size;
    if ((waiting_bytes_ += size) >= kBatchBytes) emit();
  }
}

void SignalElement::catch_up() {
  emit();
  follow_gpu();
  set_batching((gpu() || embedding().fallback.threads != 1) && !is_live());
}

void SignalElement::add_silence(std::int64_t bytes) {
  add_slices(bytes, [&](std::int64_t, std::span<std::byte> to) { std::ranges::fill(to, state_->format.silence()); });
}

void SignalElement::add_silence(GstClockTime time, GstClockTime duration) {
  if (!GST_CLOCK_TIME_IS_VALID(duration)) return break_stream("a gap has no duration");
  const SampleRange kept = admit(time, state_->timeline.samples_in(time, duration));
  add_silence((kept.end - kept.begin) * state_->format.stride());
}

void SignalElement::emit() {
  waiting_bytes_ = 0;
  while (std::optional<Batch> batch = stream().take()) {
    if (batch->source && flowing()) send_source({.copy = std::move(batch->source), .time = state_->timeline.origin()});
    if (batch->frames == 0 || !flowing()) continue;
    progress_ = Progress::frames;
    deliver(std::move(*batch));
  }
}

void SignalElement::drain() {
  if (!state_ || state_->base + state_->bytes == 0) return;
  stream().finish();
  emit();
  if (const std::int64_t stray = state_->bytes % state_->format.stride(); stray != 0) {
    post_warning(element(), text("the input ends ", stray, " bytes into a sample of ", state_->format.stride(),
                                 " bytes: check its format and channels"));
  }
}

void SignalElement::reset(Reset reason) {
  SourceElement::reset(reason);
  if (reason == Reset::stop) {
    state_.reset();
    file_ = {};
    progress_ = Progress::nothing;
  }
  if (!state_) return;
  state_->timeline.end_after(state_->length());
  state_->base = state_->bytes = waiting_bytes_ = 0;
  if (reason == Reset::flush) state_->timeline = Timeline(state_->format.signal().rate, 0);
}

void SignalElement::explain_empty_output() const {
  if (progress_ == Progress::nothing) {
    post_warning(
        element(),
        "the input ended without a sample. If it is a WAV file that has some, use pushfilesrc: behind filesrc, "
        "wavparse can read nothing from data of an odd length");
  } else if (progress_ == Progress::samples) {
    post_warning(element(), "the input ended before its first frame: use smaller frames, or tail=pad");
  }
}

bool SignalElement::sink_event(Event event) {
  if (GST_EVENT_TYPE(event.get()) == GST_EVENT_SEGMENT) {
    event = segment_event(output_segment(segment()), gst_event_get_seqnum(event.get()));
  } else if (GST_EVENT_TYPE(event.get()) == GST_EVENT_GAP && state_) {
    GstClockTime time = 0;
    GstClockTime duration = 0;
    gst_event_parse_gap(event.get(), &time, &duration);
    refresh();
    add_silence(time, duration);
    emit();
    if (GST_CLOCK_TIME_IS_VALID(duration)) return flowing();
  } else if (GST_EVENT_TYPE(event.get()) == GST_EVENT_EOS) {
    explain_empty_output();
  }
  return Element::sink_event(std::move(event));
}

bool SignalElement::query(GstPad* pad, GstQuery* query) {
  if (pad == sink_pad() && GST_QUERY_TYPE(query) == GST_QUERY_ALLOCATION) propose(query);
  return SourceElement::query(pad, query);
}

void SignalElement::propose(GstQuery* allocation) const {
  gst_query_add_allocation_meta(allocation, GST_AUDIO_META_API_TYPE, nullptr);
  if (const Object<GstAllocator> pinned = pinned_allocator())
    gst_query_add_allocation_param(allocation, pinned.get(), nullptr);
}

}  // namespace spectral::gst
