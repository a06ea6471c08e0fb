#include "element/element.h"

#include <algorithm>

#include "common/debug.h"
#include "negotiation/placement_query.h"
#include "timing/segments.h"

namespace spectral::gst {
namespace {

Element& owner_of(GstPad* pad) { return *static_cast<Element*>(gst_pad_get_element_private(pad)); }

}  // namespace

template <class Action>
bool Element::guarded(const Action& action) noexcept {
  try {
    action();
    return true;
  } catch (const std::exception&) {
    post_current_error(element_);
    flow_ = GST_FLOW_ERROR;
    return false;
  }
}

void Element::attach(GstElement* element, const Properties& properties) {
  element_ = element;
  properties_ = &properties;
  settings_ = wanted_ = properties.defaults();
  observer_ = std::make_shared<BusObserver>(element);
  gst_segment_init(&segment_, GST_FORMAT_TIME);
  const auto add_pad = [&](const char* name) {
    GstPad* pad = gst_pad_new_from_template(gst_element_get_pad_template(element, name), name);
    gst_pad_set_element_private(pad, this);
    gst_pad_set_query_function(
        pad, [](GstPad* own, GstObject*, GstQuery* query) -> gboolean { return owner_of(own).receive(own, query); });
    gst_element_add_pad(element, pad);
    return pad;
  };
  sink_ = add_pad("sink");
  source_ = add_pad("src");
  GST_PAD_SET_ACCEPT_TEMPLATE(sink_);
  GST_PAD_SET_ACCEPT_INTERSECT(sink_);
  gst_pad_use_fixed_caps(source_);
  gst_pad_set_chain_function(
      sink_, [](GstPad* pad, GstObject*, GstBuffer* buffer) { return owner_of(pad).chain(Buffer(buffer)); });
  gst_pad_set_event_full_function(sink_, [](GstPad* pad, GstObject*, GstEvent* event) {
    const GstFlowReturn refusal = GST_EVENT_TYPE(event) == GST_EVENT_CAPS ? GST_FLOW_NOT_NEGOTIATED : GST_FLOW_ERROR;
    if (owner_of(pad).receive(Event(event))) return GST_FLOW_OK;
    // The source pad stops first. Upstream would post an error for an event that came just then.
    return GST_PAD_IS_FLUSHING(owner_of(pad).source_) ? GST_FLOW_FLUSHING : refusal;
  });
  gst_pad_set_event_function(source_, [](GstPad* pad, GstObject*, GstEvent* event) -> gboolean {
    return owner_of(pad).source_event(Event(event));
  });
}

void Element::stop() noexcept {
  // A serialized query reaches even a pad that is no longer active, and holds this lock.
  g_autoptr(GRecMutexLocker) lock = g_rec_mutex_locker_new(GST_PAD_GET_STREAM_LOCK(sink_));
  worker_.reset();
  batching_ = false;
  held_.reset();
  guarded([&] { reset(Reset::stop); });
  stream_.reset();
  input_caps_.reset();
  publish(nullptr);
  promised_.reset();
  proposed_ = {};
  objection_.clear();
  has_objected_ = false;
  gst_segment_init(&segment_, GST_FORMAT_TIME);
  discont_ = true;
  has_prerolled_ = false;
}

void Element::refresh() {
  if (held_ && (changed_ || gst_pad_needs_reconfigure(source_) != FALSE)) push_held();
  // The elements downstream may now take what they have refused.
  if (changed_ || (!objection_.empty() && gst_pad_needs_reconfigure(source_) != FALSE)) apply_settings(false);
  if (gst_pad_check_reconfigure(source_) == FALSE) return;
  negotiate();
  if (GST_PAD_IS_FLUSHING(source_)) gst_pad_mark_reconfigure(source_);
}

void Element::set_output_caps(const Caps& caps) {
  push_held();
  const Caps current(gst_pad_get_current_caps(source_));
  if (current && gst_caps_is_strictly_equal(current.get(), caps.get()) != FALSE) return;
  g_autofree char* described = gst_caps_to_string(caps.get());
  log(Category::negotiation, element_, "gives ", described);
  // If downstream refuses them, the next push says so.
  gst_pad_push_event(source_, gst_event_new_caps(caps.get()));
  gst_pad_mark_reconfigure(source_);
}

void Element::set_latency(GstClockTime latency) {
  if (latency_.exchange(latency) != latency)
    gst_element_post_message(element_, gst_message_new_latency(GST_OBJECT(element_)));
}

void Element::push_held() {
  if (held_) push(std::exchange(held_, nullptr));
}

void Element::push_later(Buffer buffer) {
  push_held();
  held_ = std::move(buffer);
}

void Element::push(Buffer buffer) {
  push_held();
  if (!flowing()) return;
  if (std::exchange(discont_, false)) {
    buffer.reset(gst_buffer_make_writable(buffer.release()));
    GST_BUFFER_FLAG_SET(buffer.get(), GST_BUFFER_FLAG_DISCONT);
  }
  has_prerolled_ = true;
  flow_ = gst_pad_push(source_, buffer.release());
  // A tee or a ghost pad refuses the caps or the segment that a flush overtakes.
  if (flow_ < GST_FLOW_EOS && GST_PAD_IS_FLUSHING(source_)) flow_ = GST_FLOW_FLUSHING;
}

void Element::let_sink_preroll(GstClockTimeDiff time) {
  if (std::exchange(has_prerolled_, true)) return;
  const auto earliest = static_cast<GstClockTimeDiff>(in_time(segment_).start);
  gst_pad_push_event(source_, gst_event_new_gap(std::max(time, earliest), 0));
}

void Element::break_stream(const char* cause) {
  if (!discont_) log(Category::breaks, element_, "the stream breaks: ", cause);
  drain();
  reset(Reset::gap);
  mark_discont();
}

bool Element::start_worker() {
  return worker_ ||
         guarded([&] { worker_.emplace([this](auto& buffers, Worker& worker) { return take(buffers, &worker); }); });
}

GstFlowReturn Element::chain(Buffer buffer) {
  const bool batches = batching_;
  if (batches && !start_worker()) return GST_FLOW_ERROR;
  if (!worker_) return take({&buffer, 1});
  if (batches) return worker_->add(std::move(buffer));
  const GstFlowReturn before = worker_->drain();
  return before == GST_FLOW_OK || before == GST_FLOW_NOT_LINKED ? take({&buffer, 1}) : before;
}

void Element::process_all(std::span<Buffer> buffers) {
  require_stream(input_caps_ != nullptr, "a buffer came without caps: put a parser, a decoder or a caps filter before ",
                 factory_name());
  for (Buffer& buffer : buffers) {
    if (GST_BUFFER_IS_DISCONT(buffer.get())) {
      break_stream("a buffer has the flag DISCONT");
      // The signal may be cut anew, under the same caps.
      if (!objection_.empty()) changed_ = true;
    }
    refresh();
    process(std::move(buffer));
    if (!flowing()) return;
  }
  catch_up();
}

GstFlowReturn Element::take(std::span<Buffer> buffers, Worker* worker) {
  flow_ = GST_FLOW_OK;
  is_on_worker_ = worker != nullptr;
  guarded([&] {
    try {
      process_all(buffers);
    } catch (const std::exception&) {
      push_held();
      throw;
    }
  });
  if (held_ && (!flowing() || !worker->has_more())) push_held();
  is_on_worker_ = false;
  return flow_;
}

void Element::await_worker(GstEvent* event) {
  const GstFlowReturn flow = worker_->drain();
  const GstEventType type = GST_EVENT_TYPE(event);
  // No buffer is left to return this to upstream, which would otherwise report it.
  if (type == GST_EVENT_EOS && (flow == GST_FLOW_NOT_LINKED || flow == GST_FLOW_NOT_NEGOTIATED))
    GST_ELEMENT_FLOW_ERROR(element_, flow);
  if (type == GST_EVENT_FLUSH_STOP || type == GST_EVENT_STREAM_START || type == GST_EVENT_SEGMENT) worker_->restart();
}

bool Element::sink_event(Event event) {
  return gst_pad_event_default(sink_, GST_OBJECT(element_), event.release()) != FALSE;
}

bool Element::source_event(Event event) {
  return gst_pad_event_default(source_, GST_OBJECT(element_), event.release()) != FALSE;
}

bool Element::receive(Event event) {
  if (!GST_EVENT_IS_SERIALIZED(event.get())) return Element::sink_event(std::move(event));
  // A source tells the application that its segment is done before it sends this event, and the seek that answers
  // holds the pipeline's state lock until the source's thread is free. That thread must not wait here for a sink, as
  // the sink may be waiting to play. Its next event or buffer waits instead.
  const bool frees_source = GST_EVENT_TYPE(event.get()) == GST_EVENT_SEGMENT_DONE &&
                            (segment_.flags & GST_SEGMENT_FLAG_SEGMENT) != 0 && !Worker::is_worker();
  if (frees_source && start_worker()) {
    worker_->add(
        [this, shared = std::shared_ptr<GstEvent>(std::move(event))] { take(Event(gst_event_ref(shared.get()))); });
    return true;
  }
  if (worker_) await_worker(event.get());
  return take(std::move(event));
}

bool Element::take(Event event) {
  flow_ = GST_FLOW_OK;
  bool handled = true;
  const bool succeeded = guarded([&] {
    switch (GST_EVENT_TYPE(event.get())) {
      case GST_EVENT_CAPS: {
        GstCaps* caps = nullptr;
        gst_event_parse_caps(event.get(), &caps);
        input_caps_ = Caps(gst_caps_ref(caps));
        return apply_settings(true);
      }
      case GST_EVENT_SEGMENT: {
        GstSegment next{};
        gst_event_copy_segment(event.get(), &next);
        if (gst_segment_is_equal(&next, &segment_) == FALSE) break_stream("a new segment starts");
        segment_ = next;
        break;
      }
      case GST_EVENT_FLUSH_STOP:
        log(Category::breaks, element_, "the stream is flushed");
        reset(Reset::flush);
        discont_ = true;
        has_prerolled_ = false;
        break;
      case GST_EVENT_STREAM_START:
      case GST_EVENT_SEGMENT_DONE:
      case GST_EVENT_EOS: break_stream(GST_EVENT_TYPE_NAME(event.get())); break;
      default: break;
    }
    // No buffer returns this to upstream, which would otherwise report it.
    if (flow_ == GST_FLOW_NOT_NEGOTIATED) GST_ELEMENT_FLOW_ERROR(element_, flow_);
    handled = sink_event(std::move(event));
  });
  return succeeded && handled;
}

bool Element::receive(GstPad* pad, GstQuery* given) {
  if (pad != sink_ || !GST_QUERY_IS_SERIALIZED(given)) return query(pad, given);
  if (worker_) worker_->drain();
  bool result = false;
  guarded([&] {
    if (Proposal* proposal = proposal_in(given)) return answer(*proposal);
    result = query(pad, given);
  });
  return result;
}

bool Element::query(GstPad* pad, GstQuery* query) {
  if (pad == sink_ && GST_QUERY_TYPE(query) == GST_QUERY_ALLOCATION) return true;
  if (is_placement_query(query)) add_placement(query, published_settings()->placement);
  if (gst_pad_query_default(pad, GST_OBJECT(element_), query) == FALSE) return false;
  if (GST_QUERY_TYPE(query) == GST_QUERY_LATENCY) {
    gboolean live = FALSE;
    GstClockTime least = 0;
    GstClockTime most = 0;
    gst_query_parse_latency(query, &live, &least, &most);
    const GstClockTime own = latency_;
    gst_query_set_latency(query, live, least + own, GST_CLOCK_TIME_IS_VALID(most) ? most + own : most);
  }
  return true;
}

}  // namespace spectral::gst
