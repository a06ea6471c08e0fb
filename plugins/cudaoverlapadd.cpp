#include <spectral/overlap_add.h>

#include "audio/audio_format.h"
#include "element/registration.h"
#include "element/step_element.h"
#include "negotiation/layout_caps.h"
#include "negotiation/queries.h"
#include "source/receiver.h"
#include "timing/sample_times.h"
#include "timing/segments.h"
#include "video/cuda_memory.h"
#include "video/description.h"
#include "video/video_format.h"

namespace spectral::gst {
namespace {

constexpr const char* kNoSource =
    "cudaoverlapadd has no source to write into: it must follow cudaframer or cudatile2d in one pipeline";

// The Stream keeps the sums. This element gives them the caps and the times of their source. That one's events, and not
// the buffers' flags, say where a stretch of signal ends.
class OverlapAddElement final : public StepElement {
  struct State {
    std::shared_ptr<GstCaps> caps;  // The source's, as far as the output has followed them.
    std::optional<GstSegment> segment;
    std::optional<AudioFormat> audio;
    std::int64_t next_frame = 0;
    SampleTimes times;
    std::optional<CudaOutput> cuda_output;
  };

  std::optional<Format> check(const Format& input) override {
    const Layout layout = to_layout(input.caps.get());
    const SignalCopy* signal = sources_.last() != nullptr ? sources_.last()->signal() : nullptr;
    // New caps from upstream come before their framing does.
    if (is_proposed(input) && layout.taps > 0 && (input.framing || signal != nullptr))
      SignalOverlapAdd(input.framing ? *input.framing : signal->frames, layout, false);
    return std::nullopt;
  }

  void configure(const GstCaps* input) override {
    run_step(settings().step, input);
    sources_.expire_unless_cut_as(input_layout());
  }

  void take_source(const SourceData& source) {
    if (std::exchange(state_.caps, source.caps) != source.caps) set_caps(source);
    const std::optional<GstSegment> last = std::exchange(state_.segment, source.segment);
    if (!last || gst_segment_is_equal(&*last, &source.segment) == FALSE) {
      GstSegment timed = in_time(source.segment);
      if (std::get<OverlapAdd>(settings().step).tail == Ringing::keep) timed.stop = GST_CLOCK_TIME_NONE;
      gst_pad_push_event(source_pad(), segment_event(timed, segment_number_).release());
    }
    if (source.signal() == nullptr) return;
    state_.next_frame = source.signal()->first_frame;
    if (source.signal()->count == 0) add_frames(source, {std::make_shared<const Layout>(input_layout())});
  }

  void set_caps(const SourceData& source) {
    const Caps caps = picture_caps_for(source_pad(), source.caps.get(), source.cuda_context != nullptr);
    if (source.signal() != nullptr) state_.audio.emplace(caps.get());
    state_.cuda_output.reset();
    if (is_in_cuda_memory(caps.get())) state_.cuda_output.emplace(source.cuda_context, caps.get());
    set_output_caps(caps);
  }

  void add_frames(const SourceData& source, Batch rows) {
    rows.first_frame = std::exchange(state_.next_frame, state_.next_frame + rows.frames);
    rows.source = source.copy;
    stream().push(std::move(rows));
    while (std::optional<Batch> samples = stream().take()) push_samples(source, *samples);
  }

  void push_samples(const SourceData& source, const Batch& samples) {
    Buffer output = state_.audio->restore(buffer_of(Batch(samples)));
    state_.times.stamp(output.get(), samples, source.time);
    push_as_is(std::move(output));
  }

  void add_tiles(const SourceData& source, GstBuffer* buffer) {
    Batch rows = rows_in(buffer, 1);
    rows.source = source.copy;
    stream().push(std::move(rows));
    Batch pixels = stream().take().value();
    Buffer output = state_.cuda_output
                        ? state_.cuda_output->copy(pixels.block(), source.info, source.picture()->tiles.picture)
                        : buffer_of(std::move(pixels));
    add_description(output.get(), source.description.get());
    gst_buffer_copy_into(output.get(), buffer, GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
    push(std::move(output));
  }

  void process(Buffer buffer) override {
    const std::int64_t count = FrameTimes(input_layout(), buffer.get(), {}).count();
    const SourceData* source = count > 0 ? sources_.source_of(buffer.get(), count, sink_pad(), kNoSource) : nullptr;
    if (source == nullptr) return;
    const SignalCopy* signal = source->signal();
    if (signal == nullptr) return add_tiles(*source, buffer.get());
    if (GST_BUFFER_OFFSET_IS_VALID(buffer.get()))
      state_.next_frame = std::max(state_.next_frame, static_cast<std::int64_t>(buffer->offset));
    require_stream(state_.next_frame + count <= signal->first_frame + signal->count,
                   "more frames came than cudaframer cut: only elements that keep each frame may lie between");
    add_frames(*source, rows_in(buffer.get(), count));
  }

  bool sink_event(Event event) override {
    const GstEventType type = GST_EVENT_TYPE(event.get());
    if (type == GST_EVENT_SEGMENT) {
      segment_number_ = gst_event_get_seqnum(event.get());
      sources_.expire();
    }
    if (type == GST_EVENT_SEGMENT || (type == GST_EVENT_GAP && sources_.last() == nullptr)) return true;
    if (type == GST_EVENT_EOS && sources_.has_starved()) post_warning(element(), kNoSource);
    if (!is_source_event(event.get())) return Element::sink_event(std::move(event));
    if (const SourceData* source = has_stream() ? sources_.receive(event.get()) : nullptr) take_source(*source);
    return true;
  }

  bool query(GstPad* pad, GstQuery* query) override {
    if (is_custom_query(query, kSourceQuery))
      want_source(query, Caps(gst_pad_peer_query_caps(source_pad(), nullptr)).get());
    return StepElement::query(pad, query);
  }

  void reset(Reset reason) override {
    if (reason == Reset::gap) return;
    StepElement::reset(reason);
    sources_ = {};
    state_.segment.reset();
    if (reason == Reset::stop) state_ = {};
  }

  State state_;
  SourceReceiver sources_;
  guint32 segment_number_ = gst_util_seqnum_next();
};

const Registration kOverlapAdd([] {
  return ElementClass{"cudaoverlapadd",
                      "Overlap-add",
                      "Filter/Effect",
                      kFramesCaps,
                      audio_caps() + "; " + video_caps(),
                      create<OverlapAddElement>,
                      {},
                      OverlapAdd{}};
});

}  // namespace
}  // namespace spectral::gst
