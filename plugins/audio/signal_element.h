// The base of the elements that take raw audio: it keeps the signal's time, and feeds its samples to the Stream.
#pragma once

#include "audio/audio_format.h"
#include "element/source_element.h"
#include "timing/timeline.h"

namespace spectral::gst {

class SignalElement : public SourceElement {
 protected:
  // What the settings make of `signal`: frames, and any steps after them. Files are resolved, and kept in `file`. The
  // default is the element's step, on the frames that it chooses.
  virtual Recipe recipe_for(const Signal& signal, TableFile& file) const;
  virtual Caps caps_of(const Layout& output, const GstCaps* input) const;
  // Sends results downstream.
  virtual void deliver(Batch&& results) = 0;

  void configure(const GstCaps* input) override;
  void drain() override;
  void reset(Reset reason) override;

  // Of `frames`, which are the next.
  FrameTimes times_of(const Batch& frames);
  // Of the stretch's first sample.
  GstClockTimeDiff origin() const { return state_->timeline.origin(); }

 private:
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

  std::optional<Format> check(const Format& input) override;
  void process(Buffer buffer) override;
  void catch_up() override;
  bool sink_event(Event event) override;
  bool query(GstPad* pad, GstQuery* query) override;

  void reframe(const Frames& frames);
  SampleRange admit(GstClockTime time, std::int64_t count);
  template <class Fill>
  void add_slices(std::int64_t bytes, const Fill& fill);
  void add_silence(std::int64_t bytes);
  void add_silence(GstClockTime time, GstClockTime duration);
  void emit();
  void explain_empty_output() const;
  void propose(GstQuery* allocation) const;

  std::optional<State> state_;
  TableFile file_;
  std::int64_t waiting_bytes_ = 0;  // Copied since frames last left.
  Progress progress_ = Progress::nothing;
};

}  // namespace spectral::gst
