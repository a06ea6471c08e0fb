#include "common/executor.h"
#include "common/layout_caps.h"
#include "common/memory.h"
#include "common/registration.h"
#include "common/segments.h"
#include "common/step_element.h"
#include "drawing/chart.h"
#include "elements.h"
#include "origin/origin.h"

namespace spectral::gst {

SPECTRAL_CHOICES(View, "waterfall", "bars", "whole");
SPECTRAL_CHOICES(FrequencyScale, "linear", "log");

namespace {

struct SpectrogramSettings : ChartStyle, Wish {};

// A run pools the bins of each pixel, and the picture is drawn on the host.
class Spectrogram final : public Computing<SpectrogramSettings, StepElement> {
 public:
  static Description description() {
    return {"cudaspectrogram", "Spectrogram",
            "Visualization",   "Draws spectra as a waterfall, bars, a whole recording or a mosaic of tiles",
            kBinsCaps,         kCanvasCaps};
  }

  static void list(Properties<Settings>& properties) {
    list_wish(properties);
    properties.add("view", "What is drawn; whole is one picture at the end", &ChartStyle::view);
    properties.add("colormap", "The colours, all perceptually uniform", &ChartStyle::colormap);
    properties.add("min-db", "The level of the first colour", &ChartStyle::min_db);
    properties.add("max-db", "The level of the last colour", &ChartStyle::max_db);
    properties.add("frequency-scale", "The spacing of frequencies", &ChartStyle::frequency_scale);
    properties.add("axes", "Draw labelled axes and a colour bar", &ChartStyle::axes);
    properties.add("history", "Nanoseconds that a waterfall shows", &ChartStyle::history);
  }

 private:
  struct State {
    Layout layout;
    ChartStyle style;
    Caps caps;
    GstVideoInfo info;
    Chart chart;
    Strips strips;
    std::optional<GstClockTimeDiff> anchor;  // Pictures count from here.
    std::uint64_t pictures = 0;
    GstClockTimeDiff reached = 0;
  };

  bool is_mosaic() const { return state_->layout.dimensions == 2; }
  bool has_step() const override { return !is_mosaic() && input_layout() == state_->layout; }
  Step step() const override { return state_->chart.pool(); }
  Caps output_caps(const GstCaps* /*input*/) override { return Caps(gst_caps_ref(state_->caps.get())); }

  std::optional<Format> check(const Format& input) override {
    check_wish();
    GstVideoInfo info{};
    gst_video_info_from_caps(&info, choose_caps(input.caps.get()).get());
    const Layout layout = to_layout(input.caps.get());
    const Chart chart(layout, settings(), info.width, info.height);
    if (layout.dimensions == 1) layout_of({Rows{layout}, {chart.pool()}});
    return std::nullopt;
  }

  void configure(const GstCaps* input) override {
    const Layout layout = to_layout(input);
    Caps caps = choose_caps(input);
    if (!state_ || state_->layout != layout || state_->style != ChartStyle(settings()) ||
        gst_caps_is_equal(caps.get(), state_->caps.get()) == FALSE) {
      finish_whole();
      GstVideoInfo info{};
      gst_video_info_from_caps(&info, caps.get());
      const Chart chart(layout, settings(), info.width, info.height);
      state_.emplace(State{layout, settings(), std::move(caps), info, chart, chart.make_strips()});
    }
    if (is_mosaic()) return set_output_caps(state_->caps);
    StepElement::configure(input);
  }

  // A mosaic keeps its source's frame rate if it may.
  Caps choose_caps(const GstCaps* input) const {
    Caps caps(gst_pad_peer_query_caps(source_pad(), Caps(gst_pad_get_pad_template_caps(source_pad())).get()));
    require_stream(gst_caps_is_empty(caps.get()) == FALSE, "cudaspectrogram draws in BGRx: put videoconvert after it");
    caps.reset(gst_caps_make_writable(gst_caps_truncate(caps.release())));
    GstStructure* fields = gst_caps_get_structure(caps.get(), 0);
    int numerator = 30;
    int denominator = 1;
    gst_structure_get_fraction(gst_caps_get_structure(input, 0), "framerate", &numerator, &denominator);
    gst_structure_fixate_field_nearest_int(fields, "width", 960);
    gst_structure_fixate_field_nearest_int(fields, "height", 540);
    gst_structure_fixate_field_nearest_fraction(fields, "framerate", numerator, denominator);
    if (gst_structure_has_field(fields, "pixel-aspect-ratio") != FALSE)
      gst_structure_fixate_field_nearest_fraction(fields, "pixel-aspect-ratio", 1, 1);
    return Caps(gst_caps_fixate(caps.release()));
  }

  // A window that is resized asks for another size. One picture of the whole keeps the size that it began with.
  void negotiate() override {
    if (settings().view != View::whole) configure(input_caps());
    StepElement::negotiate();
  }

  template <class Draw>
  void push_picture(GstClockTime time, GstClockTime duration, const Draw& draw) {
    Buffer picture(gst_buffer_new_allocate(nullptr, state_->info.size, nullptr));
    draw(Canvas(picture.get(), state_->info.width, state_->info.height));
    GST_BUFFER_PTS(picture.get()) = time;
    GST_BUFFER_DURATION(picture.get()) = duration;
    push(std::move(picture));
  }

  void propose(GstQuery* allocation) override {
    if (state_ && !is_mosaic()) StepElement::propose(allocation);
  }

  void process(Buffer buffer) override {
    State& state = *state_;
    if (is_mosaic()) {
      if (FrameTimes(state.layout, buffer.get(), {}).count() == 0) return;
      return push_picture(buffer->pts, buffer->duration, [&](const Canvas& canvas) {
        state.chart.draw_mosaic(canvas, reinterpret_cast<const float*>(host_bytes(buffer.get()).get()));
      });
    }
    const FrameTimes& times = admit(buffer.get());
    const Work whole = work_for(buffer.get());
    const std::int64_t most = frames_per_buffer(output_layout());
    for (std::int64_t first = 0; first < times.count(); first += most) {
      const Work work{whole.run, whole.material, whole.first_frame + first, std::min(most, times.count() - first)};
      const Block levels = download(work.run->executor->execute(work), work.bytes());
      for (std::int64_t frame = 0; frame < work.frames && flowing(); ++frame) {
        // An average lasts as long as its buffer says.
        const GstClockTimeDiff start = times.time(first + frame);
        const bool is_lone = times.count() == 1 && GST_BUFFER_DURATION(buffer.get()) < G_MAXINT64 / 2;
        add(reinterpret_cast<const float*>(levels.data.get() + frame * output_layout().frame_bytes()), start,
            is_lone ? start + static_cast<GstClockTimeDiff>(buffer->duration) : times.time(first + frame + 1));
      }
    }
    if (state.style.view == View::whole) let_sink_preroll(0);
  }

  void add(const float* levels, GstClockTimeDiff start, GstClockTimeDiff end) {
    State& state = *state_;
    state.strips.add(levels, seconds(start), seconds(end));
    if (!state.anchor) state.anchor = std::max<GstClockTimeDiff>(start, 0);
    state.reached = end;
    while (state.style.view != View::whole && time_of(state.pictures + 1) <= end && flowing()) push_next();
  }

  double seconds(GstClockTimeDiff time) const {
    return state_->style.view == View::whole ? stream_seconds(segment(), time) : static_cast<double>(time) / GST_SECOND;
  }

  GstClockTimeDiff time_of(std::uint64_t picture) const {
    const GstVideoInfo& info = state_->info;
    return *state_->anchor + static_cast<GstClockTimeDiff>(
                                 info.fps_n > 0 ? gst_util_uint64_scale(picture, GST_SECOND * info.fps_d, info.fps_n)
                                                : picture * GST_SECOND / 30);
  }

  void push_next() {
    const GstClockTimeDiff start = time_of(state_->pictures);
    const GstClockTimeDiff end = time_of(++state_->pictures);
    set_latency(end - start);
    push_picture(start, end - start, [&](const Canvas& canvas) {
      state_->chart.draw(canvas, state_->strips, seconds(start), seconds(end));
    });
  }

  void finish_whole() {
    if (!state_ || state_->style.view != View::whole || state_->strips.empty()) return;
    push_picture(in_time(segment()).start, GST_CLOCK_TIME_NONE,
                 [&](const Canvas& canvas) { state_->chart.draw(canvas, state_->strips, 0, 0); });
    state_->strips = state_->chart.make_strips();
  }

  void drain() override {
    if (state_ && state_->style.view != View::whole && state_->anchor && time_of(state_->pictures) < state_->reached)
      push_next();
  }

  void reset() override {
    if (!state_) return;
    state_->anchor.reset();
    state_->pictures = 0;
  }

  bool forward(Event event) override {
    if (GST_EVENT_TYPE(event.get()) == GST_EVENT_EOS) finish_whole();
    if (GST_EVENT_TYPE(event.get()) == GST_EVENT_SEGMENT && state_ && state_->style.view != View::whole)
      state_->strips = state_->chart.make_strips();
    return is_origin_event(event.get()) || Element::forward(std::move(event));
  }

  void rewind() override {
    StepElement::rewind();
    if (state_) state_->strips = state_->chart.make_strips();
  }

  void stop() override {
    StepElement::stop();
    state_.reset();
  }

  std::optional<State> state_;
};

}  // namespace

bool register_spectrogram(GstPlugin* plugin) { return register_element<Spectrogram>(plugin); }

}  // namespace spectral::gst
