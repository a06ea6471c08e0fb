#include "element/step_element.h"

#include "core/steps.h"
#include "memory/memory.h"
#include "negotiation/layout_caps.h"

namespace spectral::gst {

Layout StepElement::layout_in(const GstCaps* input) const {
  return input == configured_.get() ? *input_ : to_layout(input);
}

std::optional<Format> StepElement::check(const Format& input) {
  const Layout layout = layout_in(input.caps.get());
  TableFile file = file_;
  const Layout output = streamed_layout(resolved(settings().step, layout, file), Rows{layout}, layout);
  if (input.caps.get() == configured_.get() && output == output_layout() && !input.framing) return std::nullopt;
  return Format{to_caps(output, input.caps.get()), input.framing};
}

void StepElement::configure(const GstCaps* input) {
  run_step(settings().step, input);
  set_output_caps(to_caps(output_layout(), input));
}

void StepElement::run_step(const Step& step, const GstCaps* input) {
  const auto layout = std::make_shared<const Layout>(layout_in(input));
  const Recipe recipe{Rows{*layout}, {resolved(step, *layout, file_)}};
  const std::optional<Neighbours> neighbours = neighbours_of(recipe.steps[0]);
  if (has_stream() && streamed_layout(recipe.steps[0], recipe.source, *layout) != output_layout())
    break_stream("its output changes");
  if (neighbours_ && (neighbours != neighbours_ || *layout != *input_)) {
    drain();
    restart();
  }
  run(recipe);
  configured_.reset(gst_caps_ref(const_cast<GstCaps*>(input)));
  input_ = layout;
  neighbours_ = neighbours;
  const std::string advice = advice_on(recipe.steps[0], *layout);
  if (std::exchange(advice_, advice) != advice && !advice.empty()) post_warning(element(), advice);
}

// Rows that later frames read are copied, as upstream may want its buffer back before those come.
Batch StepElement::rows_in(GstBuffer* buffer, std::int64_t frames) const {
  return batch_in(buffer, input_, frames, neighbours_ || lookahead_of(settings().step) > 0);
}

void StepElement::process(Buffer buffer) {
  admit(buffer.get());
  compute(std::move(buffer));
}

void StepElement::compute(Buffer buffer) {
  if (times_.count() == 0) return;
  Batch rows = rows_in(buffer.get(), times_.count());
  rows.first_frame = std::exchange(frames_, frames_ + rows.frames);
  admitted_.push_back({rows.first_frame, times_});
  push_rows(std::move(rows));
  // A source with a small pool gets its buffer back before downstream can block.
  shell_ = to_shell(std::move(buffer));
  deliver_results();
}

void StepElement::push_rows(Batch&& rows) {
  std::vector<Curve> curves = controls_.read(element(), properties(), segment(), times_);
  if (curves.empty()) return stream().push(std::move(rows));
  const std::string objection = StreamAccess::push_controlled(stream(), std::move(rows), curves);
  if (!std::exchange(is_refusing_, !objection.empty()) && is_refusing_)
    post_settings_warning(element(), text(factory_name(), " keeps its last good settings: ", objection));
  for (std::size_t index = 0; const Curve& curve : curves)
    set_controlled(controls_.property_of(index++), curve.values.back());
  controls_.notify(element(), curves);
}

void StepElement::deliver_results() {
  const Neighbours reads = neighbours_.value_or(Neighbours{});
  while (std::optional<Batch> results = stream().take()) {
    const std::int64_t frame = results->first_frame * reads.stride + (reads.pads ? 0 : reads.before % reads.stride);
    while (admitted_.front().first + admitted_.front().times.count() <= frame) admitted_.erase(admitted_.begin());
    if (flowing()) deliver(std::move(*results), admitted_.front().times, frame - admitted_.front().first);
  }
}

Buffer StepElement::stamped(Batch&& results, const FrameTimes& times, std::int64_t index) {
  const int stride = neighbours_ ? neighbours_->stride : 1;
  const std::int64_t frames = results.frames * stride;
  Buffer output = buffer_of(std::move(results), std::move(shell_));
  times.stamp(output.get(), index, frames);
  GST_BUFFER_OFFSET(output.get()) /= stride;
  GST_BUFFER_OFFSET_END(output.get()) /= stride;
  return output;
}

void StepElement::deliver(Batch&& results, const FrameTimes& times, std::int64_t index) {
  push(stamped(std::move(results), times, index));
}

void StepElement::drain() {
  if (!has_stream()) return;
  stream().finish();
  deliver_results();
}

void StepElement::restart() {
  if (has_stream()) stream().reset();
  frames_ = 0;
  admitted_.clear();
}

void StepElement::reset(Reset reason) {
  restart();
  if (reason >= Reset::flush) times_ = {};
  if (reason < Reset::stop) return;
  configured_.reset();
  shell_.reset();
  file_ = {};
  neighbours_.reset();
  advice_.clear();
  controls_ = {};
  is_refusing_ = false;
}

// A step that reads its neighbours has them computed first, so that each is computed once.
bool StepElement::query(GstPad* pad, GstQuery* query) {
  if (pad == sink_pad() && GST_QUERY_TYPE(query) == GST_QUERY_ALLOCATION && !neighbours_of(settings().step))
    gst_query_add_allocation_meta(query, deferred_memory_api(), nullptr);
  return Element::query(pad, query);
}

}  // namespace spectral::gst
