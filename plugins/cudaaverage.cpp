#include "element/registration.h"
#include "element/step_element.h"
#include "negotiation/layout_caps.h"
#include "negotiation/queries.h"
#include "timing/lateness.h"

namespace spectral::gst {
namespace {

struct AverageSettings {
  GstClockTime interval = 0;
};

// The Stream keeps the sums. This element says where periods end in time.
class AverageElement final : public StepElement {
  struct Period {
    GstClockTimeDiff start = 0;
    GstClockTimeDiff end = 0;
    std::int64_t frames = 0;
  };

  const Average& average() const { return std::get<Average>(settings().step); }
  GstClockTime interval() const { return own<AverageSettings>().interval; }

  std::optional<Format> check(const Format& input) override {
    require(average().frames == 0 || interval() == 0, "frames=", average().frames, " and interval=", interval(),
            " are both set: keep one");
    return StepElement::check(input);
  }

  void configure(const GstCaps* input) override {
    const Average last = std::exchange(average_, average());
    if (anchor_ && (last.mode != average_.mode || last.alpha != average_.alpha))
      break_stream("the kind of average changes");
    StepElement::configure(input);
    set_latency(std::min<GstClockTime>(interval(), G_MAXINT64 / 4) + frames_time(input));
  }

  // An output has the time of its first frame, and waits for its last. Pictures without a frame rate count for nothing.
  GstClockTime frames_time(const GstCaps* input) const {
    const std::int64_t later = std::max(average().frames - 1, 0);
    const Layout& layout = input_layout();
    if (layout.dimensions == 1) return samples_to_time(later * layout.x.step, layout.rate);
    int pictures = 0;
    int seconds = 1;
    gst_structure_get_fraction(gst_caps_get_structure(input, 0), "framerate", &pictures, &seconds);
    return pictures > 0 ? samples_to_time(later * seconds, pictures) : 0;
  }

  // Whether a frame at `time` belongs to the period, if that has `frames` frames so far.
  bool belongs(GstClockTimeDiff time, std::int64_t frames) const {
    const auto number = [&](GstClockTimeDiff at) {
      return static_cast<GstClockTime>(std::max<GstClockTimeDiff>(at - *anchor_, 0)) / interval();
    };
    return interval() > 0 ? number(time) == number(period_.start) : average_.frames == 0 || frames < average_.frames;
  }

  void process(Buffer buffer) override {
    const FrameTimes& times = admit(buffer.get());
    if (!anchor_) anchor_ = times.origin();
    const Batch rows = rows_in(buffer.get(), times.count());
    for (std::int64_t done = 0; done < times.count() && flowing();) {
      if (!belongs(times.time(done), period_.frames)) drain();
      if (period_.frames == 0) period_.start = times.time(done);
      std::int64_t count = 1;
      while (done + count < times.count() && belongs(times.time(done + count), period_.frames + count)) ++count;
      stream().push(rows.slice(done, count));
      period_.frames += count;
      period_.end = times.time(done += count);
      if (!belongs(period_.end, period_.frames)) drain();
    }
    let_sink_preroll(period_.start);
  }

  void drain() override {
    if (std::exchange(period_.frames, 0) == 0) return;
    stream().flush();
    Batch result = stream().take().value();
    const std::int64_t number = result.first_frame;
    const GstClockTimeDiff start = std::max<GstClockTimeDiff>(period_.start, 0);
    Buffer output = buffer_of(std::move(result));
    GST_BUFFER_PTS(output.get()) = start;
    GST_BUFFER_DURATION(output.get()) = std::max<GstClockTimeDiff>(period_.end - start, 0);
    GST_BUFFER_OFFSET(output.get()) = number;
    push(std::move(output));
  }

  void reset(Reset reason) override {
    StepElement::reset(reason);
    anchor_.reset();
    period_ = {};
  }

  bool query(GstPad* pad, GstQuery* query) override {
    return is_custom_query(query, kEveryPictureQuery) || StepElement::query(pad, query);
  }

  Average average_;                         // That the Stream runs.
  std::optional<GstClockTimeDiff> anchor_;  // Intervals count from here.
  Period period_;
};

const Registration kAverage([] {
  return ElementClass{
      "cudaaverage",
      "Averager",
      "Filter/Analyzer",
      kBinsCaps,
      kBinsCaps,
      create<AverageElement>,
      {},
      Average{},
      own_settings<AverageSettings>(
          {bound(&AverageSettings::interval,
                 {"interval", "The time for each output; with frames also 0, there is one at the end", "ns"})})};
});

}  // namespace
}  // namespace spectral::gst
