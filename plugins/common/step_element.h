// The base of the elements that are one step of a recipe.
#pragma once

#include <optional>

#include "common/frame_times.h"
#include "common/fusing_element.h"

namespace spectral::gst {

class StepElement : public FusingElement {
 protected:
  virtual Step step() const = 0;
  // The step that the settings would give on `input`, for an element whose step() is made in configure().
  virtual Step step_on(const Layout& /*input*/) const { return step(); }
  virtual bool has_step() const { return true; }
  // Takes each output buffer on its way downstream: `count` of the frames of `times`, from `index` on.
  virtual void deliver(Buffer output, const FrameTimes& times, std::int64_t index, std::int64_t count);

  // The output's caps. The default describes what the step gives.
  virtual Caps output_caps(const GstCaps* input);

  // to_layout(), which is quick for the present caps.
  Layout layout_in(const GstCaps* input) const;
  const Layout& input_layout() const { return *input_; }
  const Layout& output_layout() const { return alone_->layout; }
  // For an element with a process() of its own: the frames of the next buffer, and the step on all of them.
  const FrameTimes& admit(GstBuffer* buffer) { return times_ = FrameTimes(*input_, buffer, times_); }
  Work work_for(GstBuffer* buffer);
  // The step on rows in memory.
  const std::shared_ptr<const Run>& lone_run() const { return alone_; }

  std::optional<Format> check(const Format& input) override;
  void configure(const GstCaps* input) override;
  void process(Buffer buffer) override;
  void rewind() override { times_ = {}; }
  void stop() override;

 private:
  void extend(Recipe& recipe) const final { recipe.steps.push_back(step()); }
  void forget_runs() override;
  void follow_control_sources(GstClockTimeDiff time);
  std::shared_ptr<const Lineage> lineage_after(GstBuffer* input);

  Caps configured_;
  std::optional<Layout> input_;  // What those caps say.
  FrameTimes times_;
  std::shared_ptr<const Run> alone_;
  std::shared_ptr<Executor> lone_executor_;
  std::uint64_t revision_ = 0;
  std::shared_ptr<const Lineage> earlier_lineage_;
  std::shared_ptr<const Lineage> lineage_;  // That, with this step.
};

}  // namespace spectral::gst
