#include "drawing/chart.h"
#include "element/registration.h"
#include "element/step_element.h"
#include "memory/memory.h"
#include "negotiation/layout_caps.h"
#include "source/source_event.h"
#include "timing/segments.h"

namespace spectral::gst {
namespace {

// The Stream pools the bins of each pixel, and the picture is drawn on the host.
class Spectrogram final : public StepElement {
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
  const ChartStyle& style() const { return own<ChartStyle>(); }

  std::optional<Format> check(const Format& input) override {
    GstVideoInfo info{};
    gst_video_info_from_caps(&info, choose_caps(input.caps.get()).get());
    const Layout layout = to_layout(input.caps.get());
    const Chart chart(layout, style(), info.width, info.height);
    if (layout.dimensions == 1) layout_of({Rows{layout}, {chart.pool()}});
    return std::nullopt;
  }

  void configure(const GstCaps* input) override {
    const Layout layout = to_layout(input);
    Caps caps = choose_caps(input);
    if (!state_ || state_->layout != layout || state_->style != style() ||
        gst_caps_is_equal(caps.get(), state_->caps.get()) == FALSE) {
      finish_whole();
      GstVideoInfo info{};
      gst_video_info_from_caps(&info, caps.get());
      const Chart chart(layout, style(), info.width, info.height);
      state_.emplace(State{layout, style(), std::move(caps), info, chart, chart.make_strips()});
    }
    if (!is_mosaic()) run_step(state_->chart.pool(), input);
    set_output_caps(state_->caps);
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
    if (style().view != View::whole) configure(input_caps());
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

  bool query(GstPad* pad, GstQuery* query) override {
    const bool is_allocation = pad == sink_pad() && GST_QUERY_TYPE(query) == GST_QUERY_ALLOCATION;
    return (is_allocation && (!state_ || is_mosaic())) || StepElement::query(pad, query);
  }

  void process(Buffer buffer) override {
    State& state = *state_;
    if (is_mosaic()) {
      if (FrameTimes(state.layout, buffer.get(), {}).count() == 0) return;
      return push_picture(buffer->pts, buffer->duration, [&](const Canvas& canvas) {
        state.chart.draw_mosaic(canvas, reinterpret_cast<const float*>(host_bytes(buffer.get()).get()));
      });
    }
    duration_ = GST_BUFFER_DURATION(buffer.get());
    StepElement::process(std::move(buffer));
    if (state.style.view == View::whole) let_sink_preroll(0);
  }

  void deliver(Batch&& results, const FrameTimes& times, std::int64_t index) override {
    const Block levels = results.on_host();
    // An average lasts as long as its buffer says.
    const bool is_lone = times.count() == 1 && duration_ < G_MAXINT64 / 2;
    for (std::int64_t frame = 0; frame < results.frames && flowing(); ++frame) {
      const GstClockTimeDiff start = times.time(index + frame);
      add(reinterpret_cast<const float*>(levels.data.get() + frame * results.layout->frame_bytes()), start,
          is_lone ? start + static_cast<GstClockTimeDiff>(duration_) : times.time(index + frame + 1));
    }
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

  void reset(Reset reason) override {
    StepElement::reset(reason);
    if (reason == Reset::stop) state_.reset();
    if (!state_) return;
    if (reason == Reset::flush) {
      state_->strips = state_->chart.make_strips();
      state_->chart.forget_levels();
    }
    state_->anchor.reset();
    state_->pictures = 0;
  }

  bool sink_event(Event event) override {
    if (GST_EVENT_TYPE(event.get()) == GST_EVENT_EOS) finish_whole();
    if (GST_EVENT_TYPE(event.get()) == GST_EVENT_SEGMENT && state_ && state_->style.view != View::whole)
      state_->strips = state_->chart.make_strips();
    return is_source_event(event.get()) || Element::sink_event(std::move(event));
  }

  std::optional<State> state_;
  GstClockTime duration_ = 0;  // Of the latest buffer.
};

OwnSettings chart_settings() {
  return own_settings<ChartStyle>(
      {bound(&ChartStyle::view, {.name = "view",
                                 .help = "What is drawn",
                                 .choices = {"View",
                                             {{"waterfall", "The latest spectra, moving down"},
                                              {"bars", "The latest spectrum"},
                                              {"whole", "One picture of all the input, at its end"}}}}),
       bound(&ChartStyle::colormap, {.name = "colormap",
                                     .help = "The colours, all perceptually uniform",
                                     .choices = {"Colormap",
                                                 {{"ember", "Black through red to yellow"},
                                                  {"ocean", "Violet through teal to yellow"},
                                                  {"gray", "Black to white"}}}}),
       bound(&ChartStyle::min_db,
             {"min-db", "The level of the first colour, under max-db; -inf follows the data", "dB"}),
       bound(&ChartStyle::max_db, {"max-db", "The level of the last colour; inf follows the data", "dB"}),
       bound(&ChartStyle::frequency_scale,
             {.name = "frequency-scale",
              .help = "The spacing of frequencies",
              .choices = {"FrequencyScale",
                          {{"linear", "Equal room for each Hz"}, {"log", "Equal room for each octave"}}}}),
       bound(&ChartStyle::axes, {"axes", "Draw labelled axes and a colour bar"}),
       bound(&ChartStyle::keep_aspect, {"keep-aspect", "Give a mosaic of tiles the shape of its picture"}),
       bound(&ChartStyle::history, {"history", "The time that a waterfall shows", "ns", {GST_MSECOND}})});
}

const Registration kSpectrogram([] {
  return ElementClass{"cudaspectrogram",
                      "Spectrogram",
                      "Visualization",
                      kBinsCaps,
                      kCanvasCaps,
                      create<Spectrogram>,
                      {},
                      MaxPool{},
                      chart_settings(),
                      "Draws spectra as a waterfall, bars, a whole recording or a mosaic of tiles"};
});

}  // namespace
}  // namespace spectral::gst
