#include "common/step_element.h"

#include "common/control.h"
#include "common/layout_caps.h"
#include "common/memory.h"
#include "common/segments.h"

namespace spectral::gst {

Layout StepElement::layout_in(const GstCaps* input) const {
  return input == configured_.get() ? *input_ : to_layout(input);
}

std::optional<Format> StepElement::check(const Format& input) {
  check_wish();
  const Layout layout = layout_in(input.caps.get());
  const Layout output = layout_of({Rows{layout}, {step_on(layout)}});
  // Most changes are of values alone, and a control source makes one for every frame.
  if (input.caps.get() == configured_.get() && alone_ && output == output_layout() && !input.framing)
    return std::nullopt;
  return Format{to_caps(output, input.caps.get()), input.framing};
}

void StepElement::configure(const GstCaps* input) {
  const Layout layout = layout_in(input);
  if (alone_ && layout_of({Rows{layout}, {step()}}) != output_layout()) break_stream();
  input_ = layout;
  ++revision_;
  earlier_lineage_ = lineage_ = nullptr;
  configured_.reset(gst_caps_ref(const_cast<GstCaps*>(input)));
  forget_runs();
  resolve_wish();
  set_output_caps(output_caps(input));
}

Caps StepElement::output_caps(const GstCaps* input) { return to_caps(output_layout(), input); }

void StepElement::forget_runs() {
  FusingElement::forget_runs();
  if (input_ && has_step()) alone_ = make_run({Rows{*input_}, {step()}}, nullptr, lone_executor_);
}

void StepElement::stop() {
  FusingElement::stop();
  input_.reset();
  configured_.reset();
  alone_.reset();
  lone_executor_.reset();
}

Work StepElement::work_for(GstBuffer* buffer) {
  if (std::optional<Work> work = join(buffer, *input_)) return std::move(*work);
  return {alone_, std::make_shared<RowMaterial>(bytes_of(buffer), input_->frame_bytes())};
}

std::shared_ptr<const Lineage> StepElement::lineage_after(GstBuffer* input) {
  const std::shared_ptr<const Lineage> earlier = lineage_of(input);
  if (!earlier) return nullptr;
  if (std::exchange(earlier_lineage_, earlier) != earlier) {
    Lineage lineage{earlier->steps, earlier->revision + revision_};
    lineage.steps.push_back(step());
    lineage_ = std::make_shared<Lineage>(std::move(lineage));
  }
  return lineage_;
}

void StepElement::follow_control_sources(GstClockTimeDiff time) {
  const GstClockTime position = stream_time(segment(), std::max<GstClockTimeDiff>(time, 0));
  if (GST_CLOCK_TIME_IS_VALID(position)) gst_object_sync_values(GST_OBJECT(element()), position);
  const std::uint64_t revision = revision_;
  refresh();
  revision_ = revision;
}

void StepElement::process(Buffer buffer) {
  admit(buffer.get());
  // Controlled properties take their values frame by frame.
  const bool controlled = has_usable_control_bindings(element());
  for (std::int64_t done = 0; done < times_.count() && flowing();) {
    if (controlled) follow_control_sources(times_.time(done));
    Work work = work_for(buffer.get());
    work.lineage = lineage_after(buffer.get());
    work.first_frame += done;
    work.frames = std::min(times_.count() - done, controlled ? 1 : frames_per_buffer(output_layout()));
    Buffer output = make_output(work);
    times_.stamp(output.get(), done, work.frames);
    const std::int64_t index = std::exchange(done, done + work.frames);
    const std::int64_t count = work.frames;
    // A source with a small pool gets its buffer back before downstream can block.
    work = {};
    if (done == times_.count()) buffer.reset();
    deliver(std::move(output), times_, index, count);
  }
}

void StepElement::deliver(Buffer output, const FrameTimes& /*times*/, std::int64_t /*index*/, std::int64_t /*count*/) {
  push(std::move(output));
}

}  // namespace spectral::gst
