#include "video/routine_element.h"

#include "core/steps.h"
#include "negotiation/queries.h"
#include "video/description.h"

namespace spectral::gst {

Recipe RoutineElement::recipe_for(const Picture& picture, TableFile& file) const {
  const Tiles tiles = tiles_for(settings().step, picture);
  return {tiles, {resolved(settings().step, layout_of({tiles, {}}), file)}};
}

Caps RoutineElement::caps_of(const Layout& output, const GstCaps* input) const {
  if (output.content != Content::samples) return PictureElement::caps_of(output, input);
  return picture_caps_for(source_pad(), input, is_in_cuda_memory(input));
}

void RoutineElement::configure(const GstCaps* input) {
  PictureElement::configure(input);
  set_latency(time_of(lookahead_of(settings().step)));
}

void RoutineElement::take_picture(Buffer picture, const Arrival& arrival) {
  if (stream().layout().content != Content::samples) waiting_.clear();
  waiting_.push_back({push_whole(picture.get(), arrival), arrival});
  picture.reset();
  deliver_results();
}

void RoutineElement::deliver_results() {
  while (std::optional<Batch> result = stream().take()) {
    Waiting own = std::move(waiting_.front());
    waiting_.pop_front();
    if (!flowing()) continue;
    own.source.copy = std::move(result->source);
    const bool is_picture = result->layout->content == Content::samples;
    const std::uint64_t offset = is_picture ? own.arrival.number : result->first_frame;
    Buffer output = is_picture ? picture_of(std::move(*result), own.source) : buffer_of(std::move(*result));
    own.arrival.stamp(output.get(), offset);
    if (sends_source()) send_source(std::move(own.source));
    push(std::move(output));
  }
}

Buffer RoutineElement::picture_of(Batch&& pixels, const SourceData& source) {
  const Caps caps(gst_pad_get_current_caps(source_pad()));
  const bool stays_on_gpu = caps && source.cuda_context && is_in_cuda_memory(caps.get());
  if (stays_on_gpu && !(cuda_output_ && cuda_output_->is_for(source.cuda_context, caps.get())))
    cuda_output_.emplace(source.cuda_context, caps.get());
  Buffer output = stays_on_gpu ? cuda_output_->copy(pixels.block(), source.info, source.picture()->tiles.picture)
                               : buffer_of(std::move(pixels));
  add_description(output.get(), source.description.get());
  return output;
}

// A reference is kept over a break, as when two files follow each other.
void RoutineElement::drain() {
  if (!has_stream() || waiting_.empty() || stream().layout().content != Content::samples) return;
  stream().finish();
  deliver_results();
}

bool RoutineElement::gives_pictures() {
  const Step step = published_settings()->step;
  const auto* const registration = std::get_if<Register>(&step);
  return std::holds_alternative<Denoise>(step) ||
         (registration != nullptr && registration->output == RegisterOutput::picture);
}

// A picture that upstream dropped would spoil a pair.
bool RoutineElement::source_event(Event event) {
  return (GST_EVENT_TYPE(event.get()) == GST_EVENT_QOS && !gives_pictures()) || Element::source_event(std::move(event));
}

bool RoutineElement::query(GstPad* pad, GstQuery* query) {
  if (!PictureElement::query(pad, query)) return false;
  if (pad == sink_pad() && GST_QUERY_TYPE(query) == GST_QUERY_CAPS && gives_pictures())
    restrict_caps(query, in_any_memory(Caps(gst_pad_peer_query_caps(source_pad(), nullptr)).get()));
  return true;
}

void RoutineElement::reset(Reset reason) {
  PictureElement::reset(reason);
  if (reason != Reset::gap) waiting_.clear();
  if (reason == Reset::stop) cuda_output_.reset();
}

}  // namespace spectral::gst
