// The base of the elements that are one step of a recipe.
#pragma once

#include <optional>

#include "common/computing.h"
#include "common/frame_times.h"

namespace spectral::gst {

class StepElement : public ComputingBase {
 protected:
  virtual Step step() const = 0;
  virtual bool has_step() const { return true; }
  // Takes each output buffer on its way downstream: `count` of the frames of `times`, from `index` on.
  virtual void deliver(Buffer output, const FrameTimes& times, std::int64_t index, std::int64_t count);

  // The output's caps. The default describes what the step gives.
  virtual Caps output_caps(const GstCaps* input);

  const Layout& input_layout() const { return *input_; }
  const Layout& output_layout() const { return alone_.run->layout; }
  // For an element with a process() of its own: the frames of the next buffer, and the step on all of them.
  const FrameTimes& admit(GstBuffer* buffer) { return times_ = FrameTimes(*input_, buffer, times_); }
  Work work_for(GstBuffer* buffer);
  // The step on rows in memory.
  const std::shared_ptr<const Run>& lone_run() const { return alone_.run; }

  void configure(const GstCaps* input) override;
  void process(Buffer buffer) override;
  void rewind() override { times_ = {}; }
  void stop() override;
  void propose(GstQuery* allocation) override;

 private:
  struct Branch {
    std::shared_ptr<const Run> run;
    std::shared_ptr<Executor> executor;
  };

  void forget_runs() override;

  std::optional<Layout> input_;
  FrameTimes times_;
  Branch alone_;  // On rows in memory.
  Branch fused_;  // At the end of the run `earlier_`.
  std::shared_ptr<const Run> earlier_;
};

}  // namespace spectral::gst
