#include <gst/audio/audio.h>

#include <algorithm>

#include "audio/audio_format.h"
#include "element/registration.h"
#include "element/source_element.h"
#include "negotiation/layout_caps.h"
#include "timing/frame_times.h"
#include "timing/segments.h"
#include "timing/timeline.h"

namespace spectral::gst {
namespace {

// Input from this size up is read where it lies. What has to be converted or made up goes in slices of this size.
constexpr std::int64_t kLargeBytes = 128 << 10;
// So much that was copied leaves as frames, even though more is at hand.
constexpr std::int64_t kBatchBytes = 4 << 20;

class Framer final : public SourceElement {
  struct State {
    AudioFormat format;
    Frames frames;
    Timeline timeline;
    std::int64_t base = 0;   // The samples of the stretch that had another framing,
    std::int64_t bytes = 0;  // and what has come since.

    std::int64_t length() const { return base + bytes / format.stride(); }
  };
  // What there has been since the start.
  enum class Progress { nothing, samples, frames };

  Frames frames_of(const AudioFormat& format) const {
    Frames frames = std::get<Frames>(settings().source);
    frames.signal = format.signal();
    return frames;
  }

  std::optional<Format> check(const Format& input) override {
    const Frames frames = frames_of(AudioFormat(input.caps.get()));
    if (state_ && state_->frames == frames) return std::nullopt;
    return Format{to_caps(layout_of({frames, {}}), input.caps.get()), frames};
  }

  void configure(const GstCaps* input) override {
    const AudioFormat format(input);
    const Frames frames = frames_of(format);
    const bool continues = state_ && state_->format == format;
    if (!continues) break_stream("the audio format changes");
    run({frames, {}});
    if (continues && state_->frames != frames) reframe(frames);
    announce(input);
    if (!continues) {
      const GstClockTimeDiff now = state_ ? state_->timeline.origin() : 0;
      state_.emplace(State{format, frames, Timeline(frames.signal.rate, now)});
    }
    set_latency(samples_to_time(frames.frame_size, frames.signal.rate));
  }

  // Sends the last frames of the old framing. The frames break here but not the signal, which an overlap-add carries
  // on.
  void reframe(const Frames& frames) {
    emit();
    state_->frames = frames;
    state_->base = state_->length();
    state_->bytes %= state_->format.stride();
    mark_discont();
  }

  void process(Buffer buffer) override {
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
  SampleRange admit(GstClockTime time, std::int64_t count) {
    progress_ = std::max(progress_, Progress::samples);
    const Timeline::Verdict verdict = state_->timeline.judge(segment(), time, count, state_->length());
    if (verdict.breaks) break_stream("the timestamps jump");
    state_->timeline.anchor(verdict);
    return verdict.kept;
  }

  template <class Fill>
  void add_slices(std::int64_t bytes, const Fill& fill) {
    const std::int64_t slice =
        std::max<std::int64_t>(1, kLargeBytes / state_->format.stride()) * state_->format.stride();
    for (std::int64_t done = 0; done < bytes && flowing(); done += slice) {
      const std::int64_t size = std::min(slice, bytes - done);
      fill(done, stream().push_uninitialized(size));
      state_->bytes += size;
      if ((waiting_bytes_ += size) >= kBatchBytes) emit();
    }
  }

  void catch_up() override {
    emit();
    follow_gpu();
    set_batching((gpu() || embedding().fallback.threads != 1) && !is_live());
  }

  void add_silence(std::int64_t bytes) {
    add_slices(bytes, [&](std::int64_t, std::span<std::byte> to) { std::ranges::fill(to, state_->format.silence()); });
  }

  void add_silence(GstClockTime time, GstClockTime duration) {
    if (!GST_CLOCK_TIME_IS_VALID(duration)) return break_stream("a gap has no duration");
    const SampleRange kept = admit(time, state_->timeline.samples_in(time, duration));
    add_silence((kept.end - kept.begin) * state_->format.stride());
  }

  void emit() {
    waiting_bytes_ = 0;
    while (std::optional<Batch> batch = stream().take()) {
      if (batch->source && flowing())
        send_source({.copy = std::move(batch->source), .time = state_->timeline.origin()});
      if (batch->frames == 0 || !flowing()) continue;
      progress_ = Progress::frames;
      const FrameTimes times =
          state_->timeline.next_frames(*batch->layout, state_->base, batch->first_frame, batch->frames);
      push_rows(std::move(*batch), [&](GstBuffer* output) { times.stamp(output, 0, times.count()); });
    }
  }

  void drain() override {
    if (!state_ || state_->base + state_->bytes == 0) return;
    stream().finish();
    emit();
    if (const std::int64_t stray = state_->bytes % state_->format.stride(); stray != 0) {
      post_warning(element(), text("the input ends ", stray, " bytes into a sample of ", state_->format.stride(),
                                   " bytes: check its format and channels"));
    }
  }

  void reset(Reset reason) override {
    SourceElement::reset(reason);
    if (reason == Reset::stop) {
      state_.reset();
      progress_ = Progress::nothing;
    }
    if (!state_) return;
    state_->timeline.end_after(state_->length());
    state_->base = state_->bytes = waiting_bytes_ = 0;
    if (reason == Reset::flush) state_->timeline = Timeline(state_->format.signal().rate, 0);
  }

  void explain_empty_output() const {
    if (progress_ == Progress::nothing) {
      post_warning(
          element(),
          "the input ended without a sample. If it is a WAV file that has some, use pushfilesrc: behind filesrc, "
          "wavparse can read nothing from data of an odd length");
    } else if (progress_ == Progress::samples) {
      post_warning(element(), "the input ended before its first frame: use smaller frames, or tail=pad");
    }
  }

  bool sink_event(Event event) override {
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

  bool query(GstPad* pad, GstQuery* query) override {
    if (pad == sink_pad() && GST_QUERY_TYPE(query) == GST_QUERY_ALLOCATION) propose(query);
    return SourceElement::query(pad, query);
  }

  void propose(GstQuery* allocation) const {
    gst_query_add_allocation_meta(allocation, GST_AUDIO_META_API_TYPE, nullptr);
    if (const Object<GstAllocator> pinned = pinned_allocator())
      gst_query_add_allocation_param(allocation, pinned.get(), nullptr);
  }

  std::optional<State> state_;
  std::int64_t waiting_bytes_ = 0;  // Copied since frames last left.
  Progress progress_ = Progress::nothing;
};

const Registration kFramer([] {
  return ElementClass{"cudaframer",   "Framer", "Filter/Analyzer/Audio", audio_caps(), kFramesCaps,
                      create<Framer>, Frames{}};
});

}  // namespace
}  // namespace spectral::gst
