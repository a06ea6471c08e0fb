// An element that is one step of a recipe. A step with no needs of its own uses this class as it is.
#pragma once

#include "core/definition.h"
#include "element/control.h"
#include "element/element.h"

namespace spectral::gst {

class StepElement : public Element {
 protected:
  std::optional<Format> check(const Format& input) override;
  void configure(const GstCaps* input) override;
  void process(Buffer buffer) override;
  void drain() override;
  void reset(Reset reason) override;
  bool query(GstPad* pad, GstQuery* query) override;

  // Sends results downstream. They are those of the frames of `times` from `index` on.
  virtual void deliver(Batch&& results, const FrameTimes& times, std::int64_t index);
  // The buffer that the default pushes.
  Buffer stamped(Batch&& results, const FrameTimes& times, std::int64_t index);

  // Runs `step` on rows with the caps `input`. This is configure(), but for the output's caps.
  void run_step(const Step& step, const GstCaps* input);
  const Layout& input_layout() const { return *input_; }
  const Layout& output_layout() { return stream().layout(); }

  // The frames of the next buffer,
  const FrameTimes& admit(GstBuffer* buffer) { return times_ = FrameTimes(*input_, buffer, times_); }
  // their rows,
  Batch rows_in(GstBuffer* buffer, std::int64_t frames) const;
  // and the rest of process().
  void compute(Buffer buffer);

 private:
  struct Admitted {
    std::int64_t first;  // In the Stream's count.
    FrameTimes times;
  };

  Layout layout_in(const GstCaps* input) const;
  void push_rows(Batch&& rows);
  void deliver_results();
  void restart();

  Caps configured_;
  std::shared_ptr<const Layout> input_;  // What those caps say.
  TableFile file_;
  std::optional<Neighbours> neighbours_;
  std::string advice_;  // On the present settings.

  FrameTimes times_;
  std::int64_t frames_ = 0;
  std::vector<Admitted> admitted_;  // The buffers whose results may be yet to come.
  Buffer shell_;                    // Of the last input, for the next output.

  ControlledProperties controls_;
  bool is_refusing_ = false;  // Whether a control source's last values could not work.
};

}  // namespace spectral::gst
