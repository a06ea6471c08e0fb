// A microphone, a camera or any other GStreamer source, in a pipeline of its own.
#include <fcntl.h>
#include <gst/app/gstappsink.h>
#include <unistd.h>

#include "bus.h"
#include "input/readers.h"

namespace spectral::tool {
namespace {

// Shuts standard error while a device is looked for: the sound systems that are tried in vain print many lines.
class Hush {
 public:
  Hush() {
    const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (g_getenv("GST_DEBUG") == nullptr) dup2(nowhere, STDERR_FILENO);
    close(nowhere);
  }
  Hush(const Hush&) = delete;
  Hush& operator=(const Hush&) = delete;
  ~Hush() {
    dup2(errors_, STDERR_FILENO);
    close(errors_);
  }

 private:
  int errors_ = dup(STDERR_FILENO);
};

class ElementsReader final : public Reader {
 public:
  ElementsReader(const std::string& elements, const Reading& reading) : reading_(reading) {
    g_autoptr(GError) error = nullptr;
    const std::string line = elements + " ! appsink name=taken sync=false max-buffers=64 enable-last-sample=false";
    pipeline_.reset(gst_parse_launch_full(line.c_str(), nullptr, GST_PARSE_FLAG_FATAL_ERRORS, &error));
    require_usage(pipeline_ != nullptr, error != nullptr ? error->message : "");
    gst_object_ref_sink(pipeline_.get());
    sink_.reset(GST_APP_SINK(gst_bin_get_by_name(GST_BIN(pipeline_.get()), "taken")));
    gst_app_sink_set_caps(sink_.get(), taken_caps().get());
    const Hush hush;
    gst_element_set_state(pipeline_.get(), GST_STATE_PLAYING);
    next_ = pull();
    require_stream(next_ != nullptr && gst_sample_get_caps(next_.get()) != nullptr, "it gives no raw sound or video");
    caps_.reset(gst_caps_ref(gst_sample_get_caps(next_.get())));
    describe();
  }

  Buffer read() override {
    const bool is_first = next_ != nullptr;
    const Sample sample = is_first ? std::move(next_) : pull();
    if (!sample) return nullptr;
    require_stream(gst_caps_is_equal(gst_sample_get_caps(sample.get()), caps_.get()) != FALSE, "its format changes");
    Buffer buffer(gst_buffer_copy(gst_sample_get_buffer(sample.get())));
    require_stream(!info_.is_sound || gst_buffer_get_size(buffer.get()) % info_.sound.stride() == 0,
                   "a buffer ends inside a sample: add rawaudioparse");
    if (info_.is_sound && !is_first && GST_BUFFER_IS_DISCONT(buffer.get()))
      reading_.warn("samples were lost, so later times are early");
    if (is_first) first_time_ = buffer->pts;
    if (GST_BUFFER_PTS_IS_VALID(buffer.get())) buffer->pts -= std::min(first_time_, buffer->pts);
    return buffer;
  }

 private:
  static Caps taken_caps() {
    Caps caps(gst_caps_from_string("audio/x-raw, layout=interleaved, format={ F32LE, S16LE, S32LE, F64LE, U8 }"));
    const Object<GstElement> tiler(GST_ELEMENT(gst_object_ref_sink(gst_element_factory_make("cudatile2d", nullptr))));
    gst_caps_append(caps.get(), gst_pad_get_pad_template_caps(GST_PAD(tiler->sinkpads->data)));
    return caps;
  }

  void describe() {
    info_.is_live = true;
    info_.is_sound = gst_structure_has_name(gst_caps_get_structure(caps_.get(), 0), "audio/x-raw") != FALSE;
    if (!info_.is_sound) {
      info_.pictures.caps = Caps(gst_caps_ref(caps_.get()));
      require_stream(gst_video_info_from_caps(&info_.pictures.video, caps_.get()) != FALSE, "its caps are incomplete");
      return;
    }
    GstAudioInfo audio{};
    require_stream(gst_audio_info_from_caps(&audio, caps_.get()) != FALSE, "its caps are incomplete");
    info_.sound = {audio.finfo->format, audio.rate, audio.channels, audio.finfo->width,
                   GST_AUDIO_INFO_IS_FLOAT(&audio)};
  }

  // With no device, an automatic source only warns, and gives silence or black.
  void check_bus() const {
    const auto kinds = static_cast<GstMessageType>(GST_MESSAGE_ERROR | GST_MESSAGE_WARNING);
    while (const Message message{gst_bus_pop_filtered(GST_ELEMENT_BUS(pipeline_.get()), kinds)}) {
      const Complaint complaint = complaint_of(message.get());
      require_stream(message->type == GST_MESSAGE_WARNING, complaint.words);
      require_stream(caps_ || complaint.domain != GST_RESOURCE_ERROR, "no such device can be opened (", complaint.words,
                     ")");
      reading_.warn(complaint.words);
    }
  }

  Sample pull() const {
    while (!*reading_.is_stopped) {
      Sample sample(gst_app_sink_try_pull_sample(sink_.get(), 100 * GST_MSECOND));
      const bool has_ended = !sample && gst_app_sink_is_eos(sink_.get()) != FALSE;
      check_bus();
      if (sample || has_ended) return sample;
    }
    return nullptr;
  }

  Reading reading_;
  RunningPipeline pipeline_;
  Object<GstAppSink> sink_;
  Sample next_;
  Caps caps_;
  GstClockTime first_time_ = 0;
};

}  // namespace

std::string source_elements(const std::string& name) {
  if (name == "mic") return "autoaudiosrc ! audioconvert";
  if (name == "camera") return "autovideosrc ! videoconvert";
  return name.starts_with("gst:") ? name.substr(4) + " " : "";
}

std::unique_ptr<Reader> open_elements(const std::string& elements, const Reading& reading) {
  return std::make_unique<ElementsReader>(elements, reading);
}

}  // namespace spectral::tool
