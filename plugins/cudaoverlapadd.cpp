#include "common/executor.h"
#include "common/frame_times.h"
#include "common/fusing_element.h"
#include "common/layout_caps.h"
#include "common/memory.h"
#include "common/queries.h"
#include "common/registration.h"
#include "common/segments.h"
#include "elements.h"
#include "origin/picture_rebuilder.h"
#include "origin/receiver.h"
#include "origin/signal_rebuilder.h"
#include "video/cuda_memory.h"
#include "video/description.h"
#include "video/video_format.h"

namespace spectral::gst {

enum class Ringing { drop, keep };
SPECTRAL_CHOICES(Ringing, "drop", "keep");

namespace {

constexpr const char* kNoSource =
    "cudaoverlapadd has no source to write into: it must follow cudaframer or cudatile2d in one pipeline";

struct OverlapAddSettings : Wish {
  Ringing tail = Ringing::drop;
};

// The source's events, not the buffers' flags, say where a stretch of signal ends.
class OverlapAdd final : public Computing<OverlapAddSettings, FusingElement> {
 public:
  static Description description() {
    return {"cudaoverlapadd", "Overlap-add",
            "Filter/Effect",  "Puts frames or tiles back into the audio or video that they came from",
            kFramesCaps,      audio_caps() + "; " + video_caps()};
  }

  static void list(Properties<Settings>& properties) {
    list_wish(properties);
    properties.add("tail", "Whether a FIR filter rings out past the source's end", &Settings::tail);
  }

 private:
  struct State {
    Layout layout;
    std::optional<Processor> on;
    SignalRebuilder signal;
    std::optional<PictureRebuilder> picture;
    std::shared_ptr<GstCaps> caps;  // The source's, as far as the output has followed them.
    std::optional<GstSegment> segment;
    std::int64_t next_frame = 0;
    std::optional<CudaOutput> cuda_output;
  };

  std::optional<Format> check(const Format& input) override {
    check_wish();
    const Layout layout = to_layout(input.caps.get());
    const auto* signal = origins_.last() != nullptr ? std::get_if<SignalOrigin>(&origins_.last()->part) : nullptr;
    // New caps from upstream come before their framing does.
    if (is_proposed(input) && layout.taps > 0 && (input.framing || signal != nullptr))
      SignalOverlapAdd(input.framing ? *input.framing : signal->frames, layout, false);
    return std::nullopt;
  }

  void configure(const GstCaps* input) override {
    if (!state_) state_.emplace(State{});
    state_->layout = to_layout(input);
    origins_.expire_unless_cut_as(state_->layout);
    forget_runs();
    resolve_wish();
  }

  void take_origin(const Origin& origin) {
    if (std::exchange(state_->caps, origin.caps) != origin.caps) set_caps(origin);
    const std::optional<GstSegment> last = std::exchange(state_->segment, origin.segment);
    if (!last || gst_segment_is_equal(&*last, &origin.segment) == FALSE) {
      GstSegment timed = in_time(origin.segment);
      if (settings().tail == Ringing::keep) timed.stop = GST_CLOCK_TIME_NONE;
      gst_pad_push_event(source_pad(), segment_event(timed, segment_number_).release());
    }
    const auto* signal = std::get_if<SignalOrigin>(&origin.part);
    if (signal == nullptr) return;
    state_->next_frame = signal->first_frame;
    if (signal->count == 0) add_frames(*signal, {state_->layout});
  }

  // A picture leaves in CUDA memory if it came so and downstream takes that.
  void set_caps(const Origin& origin) {
    const Caps caps(gst_caps_copy(origin.caps.get()));
    const auto* picture = std::get_if<PictureOrigin>(&origin.part);
    state_->cuda_output.reset();
    if (picture != nullptr && picture->cuda_context &&
        gst_caps_can_intersect(Caps(gst_pad_peer_query_caps(source_pad(), nullptr)).get(), caps.get()) != FALSE) {
      gst_caps_set_features_simple(caps.get(), gst_caps_features_from_string("memory:CUDAMemory"));
      state_->cuda_output.emplace(picture->cuda_context, caps.get());
    } else {
      gst_caps_set_features_simple(caps.get(), nullptr);
    }
    set_output_caps(caps);
  }

  // Computes the rows of `buffer` if nobody has, and goes where they lie unless told otherwise.
  Block take_rows(GstBuffer* buffer) {
    const std::optional<Work> work = join(buffer, state_->layout);
    Block rows = work ? work->run->executor->execute(*work) : bytes_of(buffer);
    std::shared_ptr<Gpu> gpu = wish().backend == Backend::cpu && !work ? nullptr : rows.gpu;
    if (wish().backend == Backend::cuda && !gpu) gpu = open_gpu(wish());
    if (state_->on && state_->on->gpu == gpu) return rows;
    state_->signal.move_to(gpu);
    state_->picture.reset();
    state_->on.emplace(gpu);
    if (!work) post_plan(element(), gpu != nullptr, gpu ? "fused" : "simd", factory_name());
    return rows;
  }

  void add_frames(const SignalOrigin& signal, SignalRebuilder::Rows rows) {
    rows.first = std::exchange(state_->next_frame, state_->next_frame + rows.count);
    if (!state_->on) state_->on.emplace();
    if (Buffer samples = state_->signal.add(signal, rows, settings().tail == Ringing::keep, *state_->on))
      push_as_is(std::move(samples));
  }

  void add_frames(const SignalOrigin& signal, GstBuffer* buffer, std::int64_t count) {
    if (GST_BUFFER_OFFSET_IS_VALID(buffer))
      state_->next_frame = std::max(state_->next_frame, static_cast<std::int64_t>(buffer->offset));
    require_stream(state_->next_frame + count <= signal.first_frame + signal.count,
                   "more frames came than cudaframer cut: only elements that keep each frame may lie between");
    add_frames(signal, {state_->layout, 0, count, take_rows(buffer), lineage_of(buffer)});
  }

  void add_tiles(const PictureOrigin& picture, GstBuffer* buffer) {
    const Block rows = take_rows(buffer);
    if (!state_->picture || state_->picture->tiles() != picture.tiles)
      state_->picture.emplace(picture.tiles, state_->layout, state_->on->gpu);
    const Block pixels = state_->picture->add(picture, rows, *state_->on);
    Buffer output = state_->cuda_output ? state_->cuda_output->copy(pixels, picture.info, picture.tiles.picture)
                                        : make_buffer(pixels, picture.info.size);
    add_description(output.get(), picture.description.get());
    gst_buffer_copy_into(output.get(), buffer, GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
    push(std::move(output));
  }

  void process(Buffer buffer) override {
    const std::int64_t count = FrameTimes(state_->layout, buffer.get(), {}).count();
    const Origin* origin = count > 0 ? origins_.origin_of(buffer.get(), count, sink_pad(), kNoSource) : nullptr;
    if (origin == nullptr) return;
    if (const auto* signal = std::get_if<SignalOrigin>(&origin->part)) return add_frames(*signal, buffer.get(), count);
    add_tiles(std::get<PictureOrigin>(origin->part), buffer.get());
  }

  bool forward(Event event) override {
    const GstEventType type = GST_EVENT_TYPE(event.get());
    if (type == GST_EVENT_SEGMENT) {
      segment_number_ = gst_event_get_seqnum(event.get());
      origins_.expire();
    }
    if (type == GST_EVENT_SEGMENT || (type == GST_EVENT_GAP && origins_.last() == nullptr)) return true;
    if (type == GST_EVENT_EOS && origins_.has_starved()) post_warning(element(), kNoSource);
    if (!is_origin_event(event.get())) return Element::forward(std::move(event));
    if (const Origin* origin = state_ ? origins_.receive(event.get()) : nullptr) take_origin(*origin);
    return true;
  }

  std::optional<bool> answer_query(GstQuery* query) override {
    if (is_custom_query(query, kOriginQuery))
      want_origin(query, Caps(gst_pad_peer_query_caps(source_pad(), nullptr)).get());
    return FusingElement::answer_query(query);
  }

  void rewind() override {
    origins_ = {};
    if (!state_) return;
    state_->signal = {};
    state_->segment.reset();
  }

  void stop() override {
    FusingElement::stop();
    state_.reset();
  }

  std::optional<State> state_;
  OriginReceiver origins_;
  guint32 segment_number_ = gst_util_seqnum_next();
};

}  // namespace

bool register_overlap_add(GstPlugin* plugin) { return register_element<OverlapAdd>(plugin); }

}  // namespace spectral::gst
