#include "average/totals.h"
#include "common/executor.h"
#include "common/layout_caps.h"
#include "common/memory.h"
#include "common/queries.h"
#include "common/registration.h"
#include "common/step_element.h"
#include "elements.h"
#include "video/lateness.h"

namespace spectral::gst {

SPECTRAL_CHOICES(AverageMode, "mean", "max", "exponential");

namespace {

struct AverageSettings : Average, Wish {
  int frames = 0;
  GstClockTime interval = 0;
};

class AverageElement final : public Computing<AverageSettings, StepElement> {
 public:
  static Description description() {
    return {"cudaaverage", "Averager", "Filter/Analyzer", "Averages the power of spectra, or correlations, over time",
            kBinsCaps,     kBinsCaps};
  }

  static void list(Properties<Settings>& properties) {
    list_wish(properties);
    properties.add("mode", "The kind of average", &Average::mode);
    properties.add("alpha", "The weight of each new frame in an exponential average", &Average::alpha);
    properties.add("frames", "Frames for each output; with interval also 0, there is one at the end",
                   &Settings::frames);
    properties.add("interval", "Nanoseconds for each output", &Settings::interval);
  }

 private:
  struct State {
    Layout output;
    Average average;
    Totals totals;
    GstClockTimeDiff anchor;     // Intervals count from here.
    GstClockTimeDiff start = 0;  // Of the frames that the next output has so far.
    GstClockTimeDiff end = 0;
    std::int64_t frames = 0;
    std::int64_t outputs = 0;
    // A signal's latest frames, which are not in the totals yet. Where those take them must not depend on the buffers.
    Block latest;
    EarlierFrames earlier;
  };

  Step step() const override { return Average(settings()); }

  static Layout averaged(Layout layout) {
    if (layout.domain == Domain::spectrum && layout.output == Output::complex) layout.output = Output::power;
    return layout;
  }

  Caps output_caps(const GstCaps* input) override { return to_caps(averaged(input_layout()), input); }

  std::optional<Format> check(const Format& input) override {
    require(settings().frames >= 0, "frames=", settings().frames, " is negative: use 1 or more, or 0");
    require(settings().frames == 0 || settings().interval == 0, "frames=", settings().frames,
            " and interval=", settings().interval, " are both set: keep one");
    if (!StepElement::check(input)) return std::nullopt;
    return Format{to_caps(averaged(layout_in(input.caps.get())), input.caps.get()), input.framing};
  }

  void configure(const GstCaps* input) override {
    if (state_ && (state_->output != averaged(to_layout(input)) || state_->average.mode != settings().mode ||
                   state_->average.alpha != settings().alpha))
      break_stream();
    StepElement::configure(input);
    set_latency(std::min<GstClockTime>(settings().interval, G_MAXINT64 / 4) + frames_time(input));
  }

  // An output has the time of its first frame, and waits for its last. Pictures without a frame rate count for nothing.
  GstClockTime frames_time(const GstCaps* input) const {
    const std::int64_t later = std::max(settings().frames - 1, 0);
    const Layout& layout = input_layout();
    if (layout.dimensions == 1) return samples_to_time(later * layout.x.step, layout.rate);
    int pictures = 0;
    int seconds = 1;
    gst_structure_get_fraction(gst_caps_get_structure(input, 0), "framerate", &pictures, &seconds);
    return pictures > 0 ? samples_to_time(later * seconds, pictures) : 0;
  }

  // Whether a frame at `time` belongs to the output that has begun with `frames` frames.
  bool belongs(GstClockTimeDiff time, std::int64_t frames) const {
    const auto period = [&](GstClockTimeDiff at) {
      return static_cast<GstClockTime>(std::max<GstClockTimeDiff>(at - state_->anchor, 0)) / settings().interval;
    };
    return settings().interval > 0 ? period(time) == period(state_->start)
                                   : settings().frames == 0 || frames < settings().frames;
  }

  void process(Buffer buffer) override {
    const FrameTimes& times = admit(buffer.get());
    if (!state_)
      state_.emplace(State{averaged(input_layout()), settings(), {output_layout(), settings()}, times.origin()});
    State& state = *state_;
    const Work whole = work_for(buffer.get());
    for (std::int64_t done = 0; done < times.count() && flowing();) {
      if (!belongs(times.time(done), state.frames)) drain();
      if (state.frames == 0) state.start = times.time(done);
      const bool is_alone = input_layout().dimensions == 2 || state.totals.is_starting();
      std::int64_t count = 1;
      while (done + count < times.count() && !is_alone && belongs(times.time(done + count), state.frames + count))
        ++count;
      const bool ends = !belongs(times.time(done + count), state.frames + count);
      add({whole.run, whole.material, whole.first_frame + done, count}, !is_alone && !ends);
      state.frames += count;
      state.end = times.time(done += count);
      if (ends) drain();
    }
    let_sink_preroll(state.start);
  }

  void add(Work work, bool goes_on) {
    State& state = *state_;
    work.earlier = {state.earlier.count, state.earlier.carry, goes_on};
    state.latest = work.run->executor->execute(work);
    if (!goes_on) return settle();
    state.earlier = {work.earlier.count + work.frames,
                     {{state.latest.data, state.latest.data.get() + work.carry_offset()}, nullptr}};
  }

  // Moves the latest frames into the totals.
  void settle() {
    if (state_->latest.data) state_->totals.add(reinterpret_cast<const float*>(state_->latest.data.get()));
    state_->latest = {};
    state_->earlier = {};
  }

  void drain() override {
    if (!state_ || std::exchange(state_->frames, 0) == 0) return;
    settle();
    Buffer output = make_buffer(state_->totals.take(state_->output), state_->output.frame_bytes());
    GST_BUFFER_PTS(output.get()) = std::max<GstClockTimeDiff>(state_->start, 0);
    GST_BUFFER_DURATION(output.get()) =
        std::max<GstClockTimeDiff>(state_->end - std::max<GstClockTimeDiff>(state_->start, 0), 0);
    GST_BUFFER_OFFSET(output.get()) = state_->outputs++;
    push(std::move(output));
  }

  void reset() override { state_.reset(); }

  std::optional<bool> answer_query(GstQuery* query) override {
    if (is_custom_query(query, kEveryPictureQuery)) return true;
    return StepElement::answer_query(query);
  }

  std::optional<State> state_;
};

}  // namespace

bool register_average(GstPlugin* plugin) { return register_element<AverageElement>(plugin); }

}  // namespace spectral::gst
