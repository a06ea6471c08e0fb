#include "run/pipeline.h"

namespace spectral::tool {
namespace {

Caps caps_of(const InputInfo& input) {
  if (!input.is_sound) return Caps(gst_caps_ref(input.pictures.caps.get()));
  const SoundInfo& sound = input.sound;
  Caps caps(gst_caps_new_simple("audio/x-raw", "format", G_TYPE_STRING, sound.format_info().name, "layout",
                                G_TYPE_STRING, "interleaved", "rate", G_TYPE_INT, sound.rate, "channels", G_TYPE_INT,
                                sound.channels, nullptr));
  if (sound.channels > 2) gst_caps_set_simple(caps.get(), "channel-mask", GST_TYPE_BITMASK, guint64{0}, nullptr);
  return caps;
}

std::vector<Chain> chains_of(const std::vector<Branch>& branches) {
  std::vector<Chain> chains;
  for (const Branch& branch : branches) {
    chains.push_back(branch.chain);
    if (!branch.writer) continue;
    const Values values{{"name", text("sink-", chains.size() - 1)},
                        {"sync", "false"},
                        {"async", "false"},
                        {"enable-last-sample", "false"},
                        {"wait-on-eos", "false"}};
    chains.back().push_back({"appsink", values});
  }
  return chains;
}

}  // namespace

Pipeline::Pipeline(const std::vector<Branch>& branches, std::function<double()> share_done)
    : chains_(chains_of(branches)),
      share_done_(std::move(share_done)),
      feed_(GST_PAD(gst_object_ref_sink(gst_pad_new("feed", GST_PAD_SRC)))),
      pipeline_(GST_ELEMENT(gst_object_ref_sink(gst_pipeline_new(nullptr)))) {
  // A pipeline reports one end of stream, and its sinks one for each input.
  g_object_set(pipeline_.get(), "message-forward", TRUE, nullptr);
  gst_pad_set_element_private(feed_.get(), this);
  gst_pad_set_event_function(feed_.get(), [](GstPad*, GstObject*, GstEvent* event) -> gboolean {
    gst_event_unref(event);
    return TRUE;
  });
  gst_pad_set_query_function(feed_.get(), [](GstPad* pad, GstObject*, GstQuery* query) -> gboolean {
    return gboolean{static_cast<Pipeline*>(gst_pad_get_element_private(pad))->answer(query) ||
                    gst_pad_query_default(pad, nullptr, query) != FALSE};
  });
  gst_pad_use_fixed_caps(feed_.get());
  gst_pad_set_active(feed_.get(), TRUE);
  add_after(feed_.get(), tree_of(chains_));
  GstAppSinkCallbacks callbacks{.new_sample = [](GstAppSink* element, void* own) {
    Sink& sink = *static_cast<Sink*>(own);
    return sink.pipeline->deliver(sink, element) ? GST_FLOW_OK : GST_FLOW_ERROR;
  }};
  for (const Branch& branch : branches) {
    const Object<GstElement> element(
        gst_bin_get_by_name(GST_BIN(pipeline_.get()), text("sink-", sinks_.size()).c_str()));
    Sink& sink = sinks_.emplace_back(Sink{.pipeline = this, .has_results = !branch.writer});
    if (element) gst_app_sink_set_callbacks(GST_APP_SINK(element.get()), &callbacks, &sink, nullptr);
  }
  gst_element_set_state(pipeline_.get(), GST_STATE_PLAYING);
}

// The elements stop first, as their threads use the rest.
Pipeline::~Pipeline() { pipeline_.reset(); }

GstElement* Pipeline::add(const Element& element) {
  GstElement* const made = gst_element_factory_make(element.factory.c_str(), nullptr);
  require_stream(made != nullptr, "GStreamer has no element ", element.factory, ": install its base and good plugins");
  for (const auto& [name, value] : element.properties) {
    if (g_object_class_find_property(G_OBJECT_GET_CLASS(made), name.c_str())->value_type == G_TYPE_STRING) {
      g_object_set(made, name.c_str(), value.c_str(), nullptr);
    } else {
      gst_util_set_object_arg(G_OBJECT(made), name.c_str(), value.c_str());
    }
  }
  gst_bin_add(GST_BIN(pipeline_.get()), made);
  return made;
}

// No sink waits to preroll, so a tee needs no queues.
void Pipeline::add_after(GstPad* pad, const Tree& tree) {
  const auto link = [&](GstPad* from, const Element& element) {
    GstElement* const made = add(element);
    gst_pad_link_full(from, Object<GstPad>(gst_element_get_static_pad(made, "sink")).get(), GST_PAD_LINK_CHECK_NOTHING);
    return made;
  };
  GstElement* const tee = tree.next.size() > 1 ? link(pad, {"tee"}) : nullptr;
  for (const Tree& next : tree.next) {
    const Object<GstPad> branch(tee != nullptr ? gst_element_request_pad_simple(tee, "src_%u") : nullptr);
    GstElement* const made = link(branch ? branch.get() : pad, next.element);
    add_after(Object<GstPad>(gst_element_get_static_pad(made, "src")).get(), next);
  }
}

bool Pipeline::suits(const std::vector<Branch>& branches, const InputInfo& input) const {
  return gst_caps_is_equal(caps_.get(), caps_of(input).get()) != FALSE && chains_of(branches) == chains_;
}

bool Pipeline::answer(GstQuery* query) const {
  if (GST_QUERY_TYPE(query) == GST_QUERY_LATENCY) {
    gst_query_set_latency(query, gboolean{is_live_}, 0, GST_CLOCK_TIME_NONE);
    return true;
  }
  // Only their ratio is of use.
  constexpr gint64 kAll = 1 << 30;
  GstFormat format = GST_FORMAT_UNDEFINED;
  if (GST_QUERY_TYPE(query) == GST_QUERY_POSITION) gst_query_parse_position(query, &format, nullptr);
  if (GST_QUERY_TYPE(query) == GST_QUERY_DURATION) gst_query_parse_duration(query, &format, nullptr);
  if (format != GST_FORMAT_BYTES) return false;
  GST_QUERY_TYPE(query) == GST_QUERY_POSITION
      ? gst_query_set_position(query, format, std::llround(kAll * share_done_()))
      : gst_query_set_duration(query, format, kAll);
  return true;
}

// peakenc ends a stream without frames in a header, which has no time.
bool Pipeline::deliver(Sink& sink, GstAppSink* element) noexcept {
  const Sample sample(gst_app_sink_pull_sample(element));
  if (!sample || !GST_BUFFER_PTS_IS_VALID(gst_sample_get_buffer(sample.get()))) return true;
  try {
    sink.writer->take(sample.get());
    return sink.has_results = true;
  } catch (const std::exception&) {
    if (!failure_) failure_ = std::current_exception();
    GST_ELEMENT_ERROR(element, RESOURCE, WRITE, (nullptr), (nullptr));
    return false;
  }
}

bool Pipeline::poll_bus(GstClockTime patience) {
  const auto kinds = static_cast<GstMessageType>(GST_MESSAGE_ERROR | GST_MESSAGE_WARNING | GST_MESSAGE_ELEMENT);
  const Message message(gst_bus_timed_pop_filtered(GST_ELEMENT_BUS(pipeline_.get()), patience, kinds));
  if (!message) return false;
  if (message->type == GST_MESSAGE_ELEMENT) {
    const GstStructure* const fields = gst_message_get_structure(message.get());
    const GValue* const forwarded = gst_structure_get_value(fields, "message");
    if (forwarded == nullptr) listener_.hear(*fields);
    if (forwarded != nullptr && GST_MESSAGE_TYPE(g_value_get_boxed(forwarded)) == GST_MESSAGE_EOS) ++ended_sinks_;
    return true;
  }
  const Complaint complaint = complaint_of(message.get());
  if (message->type == GST_MESSAGE_WARNING) {
    listener_.warn(complaint.words);
    return true;
  }
  gst_element_set_state(pipeline_.get(), GST_STATE_NULL);
  if (failure_) std::rethrow_exception(failure_);
  if (complaint.domain == GST_LIBRARY_ERROR && complaint.code == GST_LIBRARY_ERROR_SETTINGS)
    throw SettingsError(complaint.words);
  throw StreamError(complaint.words);
}

void Pipeline::start(const std::vector<Branch>& branches, const InputInfo& input, const Listener& listener) {
  if (caps_) {
    gst_pad_push_event(feed_.get(), gst_event_new_flush_start());
    gst_pad_push_event(feed_.get(), gst_event_new_flush_stop(FALSE));
  }
  for (auto branch = branches.begin(); Sink & sink : sinks_) {
    sink.writer = branch++->writer;
    sink.has_results = !sink.writer;
  }
  caps_ = caps_of(input);
  sound_ = input.is_sound ? std::optional(input.sound) : std::nullopt;
  listener_ = listener;
  start_ = to_clock_time(input.start);
  is_live_ = input.is_live;
  done_ = samples_ = 0;
  ended_sinks_ = 0;
  while (poll_bus(0)) {
  }
  GstSegment segment{};
  gst_segment_init(&segment, GST_FORMAT_TIME);
  segment.start = segment.time = segment.position = start_;
  gst_pad_push_event(feed_.get(), gst_event_new_stream_start("input"));
  gst_pad_push_event(feed_.get(), gst_event_new_caps(caps_.get()));
  gst_pad_push_event(feed_.get(), gst_event_new_segment(&segment));
}

void Pipeline::push(Buffer buffer) {
  if (sound_) {
    buffer->pts = start_ + gst_util_uint64_scale_round(samples_, GST_SECOND, sound_->rate);
    samples_ += static_cast<std::int64_t>(gst_buffer_get_size(buffer.get())) / sound_->stride();
    done_ = gst_util_uint64_scale_round(samples_, GST_SECOND, sound_->rate);
    buffer->duration = start_ + done_ - buffer->pts;
    buffer->offset = buffer->offset_end = GST_BUFFER_OFFSET_NONE;
    GST_BUFFER_FLAG_UNSET(buffer.get(), GST_BUFFER_FLAG_DISCONT);
  } else if (GST_BUFFER_PTS_IS_VALID(buffer.get())) {
    done_ = buffer->pts - start_;
  }
  const GstFlowReturn flow = gst_pad_push(feed_.get(), buffer.release());
  while (poll_bus(flow == GST_FLOW_OK ? 0 : GST_SECOND)) {
  }
  if (flow != GST_FLOW_OK) throw StreamError(text("the elements refuse it (", gst_flow_get_name(flow), ")"));
}

bool Pipeline::finish() {
  gst_pad_push_event(feed_.get(), gst_event_new_eos());
  while (poll_bus(ended_sinks_ < sinks_.size() ? GST_CLOCK_TIME_NONE : 0)) {
  }
  for (Sink& sink : sinks_) sink.writer.reset();
  return std::ranges::all_of(sinks_, &Sink::has_results);
}

}  // namespace spectral::tool
