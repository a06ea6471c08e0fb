#include <gst/audio/audio.h>

#include <algorithm>

#include "audio/audio_format.h"
#include "audio/cutter.h"
#include "audio/timeline.h"
#include "common/frame_times.h"
#include "common/head_element.h"
#include "common/layout_caps.h"
#include "common/registration.h"
#include "common/segments.h"
#include "elements.h"

namespace spectral::gst {
namespace {

// Input from this size up is read where it lies. What has to be converted or made up goes in slices of this size.
constexpr std::int64_t kLargeBytes = 128 << 10;
// So much that was copied leaves as frames, even though more is at hand.
constexpr std::int64_t kBatchBytes = 4 << 20;

struct FramerSettings : Frames, Wish {
  std::string channel_list = "all";
};

class Framer final : public Computing<FramerSettings, HeadElement> {
 public:
  static Description description() {
    return {"cudaframer",
            "Framer",
            "Filter/Analyzer/Audio",
            "Cuts audio or IQ into overlapped, windowed and zero-padded frames",
            audio_caps(),
            kFramesCaps};
  }

  static void list(Properties<Settings>& properties) {
    list_wish(properties);
    properties.add("frame-size", "Samples under the window", &Frames::frame_size);
    properties.add("overlap", "The share of a frame that the next one repeats, from 0 to under 1", &Frames::overlap);
    properties.add("hop-size", "Samples from frame to frame; 0 follows overlap", &Frames::hop_size);
    properties.add("fft-size", "The zero-padded length; 0 is frame-size, and -1 the next power of two",
                   &Frames::fft_size);
    properties.add_window();
    properties.add("window-align", "Where the window lies in the padded frame", &Frames::window_align);
    properties.add("center", "Extend the signal by half a frame at both ends", &Frames::center);
    properties.add("pad-mode", "What extends the signal", &Frames::pad_mode);
    properties.add("tail", "Whether the last frames, which run past the end, are dropped or padded", &Frames::tail);
    properties.add("channels", "all, mix, or a list such as 0,3", &Settings::channel_list);
    properties.add("iq", "Pairs of channels are complex samples", &Frames::iq);
    properties.add("center-frequency", "Added to every frequency, in Hz", &Frames::center_frequency);
    properties.add("remove-mean", "Subtract each frame's mean before the window", &Frames::remove_mean);
  }

 private:
  struct State {
    AudioFormat format;
    Cutter cutter;
    Timeline timeline;
    std::int64_t base = 0;  // The samples of the stretch before the cutter's, which had another framing.

    std::int64_t length() const { return base + cutter.length(); }
  };
  // What there has been since the start.
  enum class Progress { nothing, samples, frames };
  // What the frames that leave are the last of.
  enum class Ending { none, framing, signal };

  std::optional<Format> check(const Format& input) override {
    check_wish();
    const Frames frames = AudioFormat(input.caps.get()).frames(settings(), settings().channel_list);
    if (state_ && state_->cutter.frames() == frames) return std::nullopt;
    return Format{to_caps(layout_of({frames, {}}), input.caps.get()), frames};
  }

  void configure(const GstCaps* input) override {
    const AudioFormat format(input);
    const Frames frames = format.frames(settings(), settings().channel_list);
    const bool continues = state_ && state_->format == format;
    if (!continues) break_stream();
    if (continues && state_->cutter.frames() != frames) reframe(frames);
    set_source(frames, input);
    if (!continues) {
      const GstClockTimeDiff now = state_ ? state_->timeline.origin() : 0;
      state_.emplace(State{format, Cutter(frames, format.stride()), Timeline(frames.signal.rate, now)});
    }
    set_latency(samples_to_time(frames.frame_size, frames.signal.rate));
  }

  // A break in the frames, but not in the signal, which an overlap-add carries on.
  void reframe(const Frames& frames) {
    emit();
    if (state_->cutter.length() > 0) emit(Ending::framing);
    state_->base = state_->length();
    state_->cutter = state_->cutter.rest(frames);
    emitted_ = 0;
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
    if (format.is_native() && end - begin >= kLargeBytes && !sends_origin()) {
      state_->cutter.history().borrow({data, data.get() + begin}, end - begin);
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
    if (verdict.breaks) break_stream();
    state_->timeline.anchor(verdict);
    return verdict.kept;
  }

  template <class Fill>
  void add_slices(std::int64_t bytes, const Fill& fill) {
    const std::int64_t slice =
        std::max<std::int64_t>(1, kLargeBytes / state_->format.stride()) * state_->format.stride();
    for (std::int64_t done = 0; done < bytes && flowing(); done += slice) {
      fill(done, state_->cutter.history().grow(std::min(slice, bytes - done)));
      if (state_->cutter.history().size() - emitted_ >= kBatchBytes) emit();
    }
  }

  void catch_up() override {
    emit();
    follow_work();
    state_->cutter.history().pin_for(gpu());
    set_batching((gpu() || wish().threads != 1) && feed().can_batch);
  }

  void negotiate() override {
    HeadElement::negotiate();
    const Query query(gst_query_new_latency());
    gboolean is_live = TRUE;
    if (gst_pad_peer_query(sink_pad(), query.get()) != FALSE)
      gst_query_parse_latency(query.get(), &is_live, nullptr, nullptr);
    feed().can_batch = is_live == FALSE;
  }

  void add_silence(std::int64_t bytes) {
    add_slices(bytes, [&](std::int64_t, std::span<std::byte> to) { std::ranges::fill(to, state_->format.silence()); });
  }

  void add_silence(GstClockTime time, GstClockTime duration) {
    if (!GST_CLOCK_TIME_IS_VALID(duration)) return break_stream();
    const SampleRange kept = admit(time, state_->timeline.samples_in(time, duration));
    add_silence((kept.end - kept.begin) * state_->format.stride());
  }

  void offer_source(std::int64_t count, Ending ending, bool ended) {
    if (!sends_origin()) return;
    Cutter& cutter = state_->cutter;
    send_origin(SignalOrigin{.frames = cutter.frames(),
                             .format = state_->format,
                             .stretch = stretches_,
                             .time = state_->timeline.origin(),
                             .base = state_->base,
                             .chunks = cutter.history().share(0, cutter.history().size()),
                             .length = cutter.length(),
                             .first_frame = cutter.next_frame() - count,
                             .count = count,
                             .is_reframed = ending == Ending::framing,
                             .ended = ended});
  }

  void emit(Ending ending = Ending::none) {
    const bool ended = ending != Ending::none;
    bool has_frames = false;
    while (flowing()) {
      std::optional<Work> work = state_->cutter.next(run(), ended);
      if (!work) break;
      has_frames = true;
      progress_ = Progress::frames;
      offer_source(work->frames, ending, false);
      if (sends_origin()) work->lineage = lineage_;
      Buffer output = make_output(*work);
      state_->timeline.next_frames(run()->layout, state_->base, work->first_frame, work->frames)
          .stamp(output.get(), 0, work->frames);
      work.reset();
      push(std::move(output));
    }
    if (ended || !has_frames) offer_source(0, ending, ended);
    state_->cutter.trim();
    emitted_ = state_->cutter.history().size();
  }

  void drain() override {
    if (!state_ || state_->base + state_->cutter.history().size() == 0) return;
    emit(Ending::signal);
    if (const std::int64_t stray = state_->cutter.history().size() % state_->format.stride(); stray != 0) {
      post_warning(element(), text("the input ends ", stray, " bytes into a sample of ", state_->format.stride(),
                                   " bytes: check its format and channels"));
    }
  }

  void reset() override {
    if (!state_) return;
    state_->timeline.end_after(state_->length());
    state_->cutter.clear();
    state_->base = 0;
    ++stretches_;
    emitted_ = 0;
  }

  void rewind() override {
    if (state_) state_->timeline = Timeline(state_->format.signal().rate, 0);
  }

  void stop() override {
    state_.reset();
    progress_ = Progress::nothing;
    HeadElement::stop();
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

  bool forward(Event event) override {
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
    return Element::forward(std::move(event));
  }

  void propose(GstQuery* allocation) override {
    gst_query_add_allocation_meta(allocation, GST_AUDIO_META_API_TYPE, nullptr);
    if (const Object<GstAllocator> pinned = pinned_allocator())
      gst_query_add_allocation_param(allocation, pinned.get(), nullptr);
  }

  std::optional<State> state_;
  std::int64_t emitted_ = 0;  // The size of the history when frames last left.
  Progress progress_ = Progress::nothing;
  std::uint64_t stretches_ = 0;
  const std::shared_ptr<const Lineage> lineage_ = std::make_shared<Lineage>();
};

}  // namespace

bool register_framer(GstPlugin* plugin) { return register_element<Framer>(plugin); }

}  // namespace spectral::gst
