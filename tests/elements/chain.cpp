#include "elements/chain.h"

#include <gst/app/app.h>

#include <algorithm>
#include <cstring>

namespace spectral::test {
namespace {

class GStreamer : public ::testing::Environment {
  // The leaks tracer, if it is on, reports here.
  void TearDown() override {
    if (g_getenv("GST_TRACERS") != nullptr) gst_deinit();
  }

  void SetUp() override {
    gst_init(nullptr, nullptr);
    g_log_set_always_fatal(static_cast<GLogLevelFlags>(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING));
  }
};

const auto* const kEnvironment = ::testing::AddGlobalTestEnvironment(new GStreamer);

gst::Object<GstElement> child(GstElement* bin, const char* name) {
  return gst::Object<GstElement>(gst_bin_get_by_name(GST_BIN(bin), name));
}

}  // namespace

Buffer to_buffer(std::span<const std::uint8_t> bytes, GstClockTime time, int flags) {
  Buffer buffer(bytes.empty() ? gst_buffer_new() : gst_buffer_new_memdup(bytes.data(), bytes.size()));
  GST_BUFFER_PTS(buffer.get()) = time;
  GST_BUFFER_FLAG_SET(buffer.get(), flags);
  return buffer;
}

Bytes to_bytes(GstBuffer* buffer) {
  Bytes bytes(gst_buffer_get_size(buffer));
  if (!bytes.empty()) {
    EXPECT_EQ(gst_buffer_extract(buffer, 0, bytes.data(), bytes.size()), bytes.size());
  }
  return bytes;
}

Floats to_floats(const Bytes& bytes) {
  Floats floats(bytes.size() / 4);
  std::ranges::copy(bytes, reinterpret_cast<std::uint8_t*>(floats.data()));
  return floats;
}

const std::vector<Message>& Bus::all() {
  while (GstMessage* message = gst_bus_pop(bus_.get())) messages_.emplace_back(message);
  return messages_;
}

int Bus::count(GstMessageType type) {
  return static_cast<int>(std::ranges::count_if(all(), [&](const Message& each) { return (each->type & type) != 0; }));
}

std::vector<const GstStructure*> Bus::messages(const char* name) {
  std::vector<const GstStructure*> found;
  for (const Message& message : all()) {
    if (gst_message_has_name(message.get(), name) != FALSE) found.push_back(gst_message_get_structure(message.get()));
  }
  return found;
}

Strings Bus::plans() {
  Strings found;
  for (const GstStructure* plan : messages("spectral-plan")) {
    found.push_back(text(gst_structure_get_string(plan, "backend"), " ", gst_structure_get_string(plan, "route"), " ",
                         gst_structure_get_string(plan, "steps")));
  }
  return found;
}

std::string Bus::texts(GstMessageType type) {
  std::string found;
  for (const Message& message : all()) {
    if (message->type != type) continue;
    g_autoptr(GError) error = nullptr;
    (type == GST_MESSAGE_ERROR ? gst_message_parse_error : gst_message_parse_warning)(message.get(), &error, nullptr);
    found += text(error->message, "\n");
  }
  return found;
}

Chain::Chain(const std::string& launch, const std::string& caps, bool is_live)
    : Bus(gst_bus_new()), harness_(gst_harness_new_parse(launch.c_str()), gst_harness_teardown) {
  gst_element_set_bus(harness_->element, get());
  gst_harness_set_live(harness(), static_cast<gboolean>(is_live));
  set_caps(caps);
  GstSegment segment{};
  gst_segment_init(&segment, GST_FORMAT_TIME);
  send(gst_event_new_segment(&segment));
}

gst::Object<GstElement> Chain::element(const char* name) const { return child(harness_->element, name); }

void Chain::set(const char* name, const char* property, const std::string& value) const {
  gst_util_set_object_arg(G_OBJECT(element(name).get()), property, value.c_str());
}

void Chain::probe(const char* name, std::function<void(GstBuffer*)> edit) const {
  using Edit = decltype(edit);
  const gst::Object<GstPad> pad(gst_element_get_static_pad(element(name).get(), "src"));
  gst_pad_add_probe(
      pad.get(), GST_PAD_PROBE_TYPE_BUFFER,
      [](GstPad*, GstPadProbeInfo* info, void* own) {
        info->data = gst_buffer_make_writable(GST_PAD_PROBE_INFO_BUFFER(info));
        (*static_cast<Edit*>(own))(GST_PAD_PROBE_INFO_BUFFER(info));
        return GST_PAD_PROBE_OK;
      },
      new Edit(std::move(edit)), [](void* own) { delete static_cast<Edit*>(own); });
}

void Chain::set_caps(const std::string& caps) const {
  send(gst_event_new_caps(gst::Caps(gst_caps_from_string(caps.c_str())).get()));
}

void Chain::push_all(const Bytes& bytes, std::size_t each) const {
  for (std::span rest(bytes); !rest.empty(); rest = rest.subspan(std::min(each, rest.size()))) {
    if (push(to_buffer(rest.first(std::min(each, rest.size())))) != GST_FLOW_OK) return;
  }
}

void Chain::seek(GstClockTime start) const {
  send(gst_event_new_flush_start());
  send(gst_event_new_flush_stop(TRUE));
  GstSegment segment{};
  gst_segment_init(&segment, GST_FORMAT_TIME);
  segment.start = segment.time = start;
  send(gst_event_new_segment(&segment));
}

std::vector<Buffer> Chain::take() const {
  std::vector<Buffer> buffers;
  while (GstBuffer* buffer = gst_harness_try_pull(harness())) buffers.emplace_back(buffer);
  return buffers;
}

std::vector<Buffer> Chain::finish() {
  send(gst_event_new_eos());
  wait_until([&] {
    while (const gst::Event event{gst_harness_try_pull_event(harness())}) {
      if (GST_EVENT_TYPE(event.get()) == GST_EVENT_EOS) return true;
    }
    return count(GST_MESSAGE_ERROR) > 0;
  });
  return take();
}

Bytes Chain::finish_bytes() {
  Bytes all;
  for (const Buffer& buffer : finish()) std::ranges::copy(to_bytes(buffer.get()), std::back_inserter(all));
  EXPECT_EQ(error(), "");
  return all;
}

std::string Chain::finish_text() {
  const Bytes bytes = finish_bytes();
  return {bytes.begin(), bytes.end()};
}

std::string Chain::output_caps() const {
  g_autofree char* caps = gst_caps_to_string(gst::Caps(gst_pad_get_current_caps(harness_->sinkpad)).get());
  return caps;
}

GstElement* Pipeline::parse(const std::string& launch) {
  g_autoptr(GError) error = nullptr;
  GstElement* pipeline = gst_parse_launch_full(launch.c_str(), nullptr, GST_PARSE_FLAG_FATAL_ERRORS, &error);
  if (pipeline == nullptr) throw std::runtime_error(error->message);
  return GST_ELEMENT(gst_object_ref_sink(pipeline));
}

gst::Object<GstElement> Pipeline::element(const char* name) const { return child(get(), name); }

void Pipeline::preroll() const {
  set_state(GST_STATE_PAUSED);
  ASSERT_EQ(gst_element_get_state(get(), nullptr, nullptr, 60 * GST_SECOND), GST_STATE_CHANGE_SUCCESS);
}

void Pipeline::play() {
  constexpr auto kEnds = static_cast<GstMessageType>(GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  const int before = count(kEnds);
  set_state(GST_STATE_PLAYING);
  wait_until([&] { return count(kEnds) > before; });
}

std::vector<Buffer> Pipeline::collect(const char* name) const {
  set_state(GST_STATE_PLAYING);
  std::vector<Buffer> buffers;
  while (GstSample* sample = gst_app_sink_try_pull_sample(GST_APP_SINK(element(name).get()), 60 * GST_SECOND)) {
    buffers.emplace_back(gst_buffer_ref(gst_sample_get_buffer(sample)));
    gst_sample_unref(sample);
  }
  return buffers;
}

void wait_until(const std::function<bool()>& holds) {
  for (const gint64 end = g_get_monotonic_time() + G_TIME_SPAN_MINUTE; !holds(); g_usleep(200))
    ASSERT_LT(g_get_monotonic_time(), end) << "the stream hangs";
}

std::vector<double> column(const GstStructure* message, const char* name) {
  const auto* array = static_cast<const GValueArray*>(g_value_get_boxed(gst_structure_get_value(message, name)));
  std::vector<double> values;
  for (const GValue& item : std::span(array->values, array->n_values)) {
    GValue number = G_VALUE_INIT;
    g_value_transform(&item, g_value_init(&number, G_TYPE_DOUBLE));
    values.push_back(g_value_get_double(&number));
  }
  return values;
}

guint64 time_field(const GstStructure* message, const char* name) {
  return g_value_get_uint64(gst_structure_get_value(message, name));
}

void ElementTest::SetUp() {
  BackendTest::SetUp();
  g_setenv("GST_SPECTRAL_BACKEND", backend().c_str(), TRUE);
}

}  // namespace spectral::test
