#include "common/executor.h"
#include "common/frame_times.h"
#include "common/fusing_element.h"
#include "common/layout_caps.h"
#include "common/memory.h"
#include "common/registration.h"
#include "common/segments.h"
#include "elements.h"
#include "origin/rebuilder.h"
#include "video/cuda_memory.h"
#include "video/video_format.h"

namespace spectral::gst {

enum class Ringing { drop, keep };
SPECTRAL_CHOICES(Ringing, "drop", "keep");

namespace {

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
    Rebuilder rebuilder;
    std::shared_ptr<const Origin> origin;
    std::int64_t next_frame = 0;
    std::optional<CudaOutput> cuda_output;
  };

  std::optional<Format> check(const Format& input) override {
    check_wish();
    const Layout layout = to_layout(input.caps.get());
    const auto* signal = state_ && state_->origin ? std::get_if<SignalOrigin>(&state_->origin->part) : nullptr;
    // New caps from upstream come before their framing does.
    const bool is_proposal = input.caps.get() != input_caps();
    if (is_proposal && layout.taps > 0 && (input.framing || signal != nullptr))
      SignalOverlapAdd(input.framing ? *input.framing : signal->frames, layout, false);
    return std::nullopt;
  }

  void configure(const GstCaps* input) override {
    if (!state_) state_.emplace(State{});
    state_->layout = to_layout(input);
    forget_runs();
    resolve_wish();
  }

  void take_origin(std::shared_ptr<const Origin> origin) {
    const std::shared_ptr<const Origin> last = std::exchange(state_->origin, origin);
    if (!last || last->caps != origin->caps) set_caps(*origin);
    if (!last || gst_segment_is_equal(&last->segment, &origin->segment) == FALSE) {
      GstSegment timed = in_time(origin->segment);
      if (settings().tail == Ringing::keep) timed.stop = GST_CLOCK_TIME_NONE;
      gst_pad_push_event(source_pad(), segment_event(timed, segment_number_).release());
    }
    const auto* signal = std::get_if<SignalOrigin>(&origin->part);
    if (signal == nullptr) return;
    state_->next_frame = signal->first_frame;
    if (signal->count > 0) return;
    add_frames(*signal, {}, 0);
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
    if (state_->rebuilder.use(gpu) && !work)
      post_plan(element(), gpu != nullptr, gpu ? "fused" : "simd", factory_name());
    return rows;
  }

  void add_frames(const SignalOrigin& signal, const Block& rows, std::int64_t count) {
    const std::int64_t first = std::exchange(state_->next_frame, state_->next_frame + count);
    if (Buffer samples =
            state_->rebuilder.add(signal, state_->layout, settings().tail == Ringing::keep, rows, first, count))
      push_as_is(std::move(samples));
  }

  void process(Buffer buffer) override {
    require_stream(
        state_->origin != nullptr,
        "cudaoverlapadd has no source to write into: it must follow cudaframer or cudatile2d in one pipeline");
    const std::int64_t count = FrameTimes(state_->layout, buffer.get(), {}).count();
    if (count == 0) return;
    const Block rows = take_rows(buffer.get());
    if (const auto* signal = std::get_if<SignalOrigin>(&state_->origin->part)) {
      const auto end = static_cast<guint64>(signal->first_frame + signal->count);
      if (buffer->offset < end)
        state_->next_frame = std::max(state_->next_frame, static_cast<std::int64_t>(buffer->offset));
      require_stream(static_cast<guint64>(state_->next_frame + count) <= end,
                     "more frames came than cudaframer cut: only elements that keep each frame may lie between");
      return add_frames(*signal, rows, count);
    }
    const auto& picture = std::get<PictureOrigin>(state_->origin->part);
    const Block pixels = state_->rebuilder.add(picture, state_->layout, rows);
    Buffer output = state_->cuda_output ? state_->cuda_output->copy(pixels, picture.info, picture.tiles.picture)
                                        : make_buffer(pixels, picture.info.size);
    gst_buffer_copy_into(output.get(), buffer.get(), GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
    push(std::move(output));
  }

  bool forward(Event event) override {
    if (GST_EVENT_TYPE(event.get()) == GST_EVENT_SEGMENT) {
      segment_number_ = gst_event_get_seqnum(event.get());
      return true;
    }
    std::shared_ptr<const Origin> origin = origin_in(event.get());
    if (GST_EVENT_TYPE(event.get()) == GST_EVENT_GAP && (!state_ || !state_->origin)) return true;
    if (!origin) return Element::forward(std::move(event));
    if (state_) take_origin(std::move(origin));
    return true;
  }

  void observe_query(GstQuery* query) override {
    ComputingBase::observe_query(query);
    if (is_origin_query(query)) want_origin(query, Caps(gst_pad_peer_query_caps(source_pad(), nullptr)).get());
  }

  void rewind() override {
    if (!state_) return;
    state_->origin.reset();
    state_->rebuilder.reset();
  }

  void stop() override {
    FusingElement::stop();
    state_.reset();
  }

  std::optional<State> state_;
  guint32 segment_number_ = gst_util_seqnum_next();
};

}  // namespace

bool register_overlap_add(GstPlugin* plugin) { return register_element<OverlapAdd>(plugin); }

}  // namespace spectral::gst
