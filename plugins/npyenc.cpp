#include <optional>

#include "common/frame_times.h"
#include "common/layout_caps.h"
#include "common/registration.h"
#include "elements.h"

namespace spectral::gst {
namespace {

constexpr const char* kNpyCaps = "application/x-npy";

// The header's dictionary, in which `count` comes first in the shape.
std::string describe(const Layout& layout, std::int64_t count) {
  std::string shape = text(count);
  for (const int extent : frame_shape(layout)) shape += text(", ", extent);
  return text("{'descr': '", layout.is_complex() ? "<c8" : "<f4", "', 'fortran_order': False, 'shape': (", shape,
              "), }");
}

// Format version 1.0. Every header has the same length, so that the last can replace the first.
Buffer npy_header(const Layout& layout, std::int64_t count) {
  constexpr int kLength = 128;
  std::string header("\x93NUMPY\x01\x00\x00\x00", 10);
  header[8] = static_cast<char>(kLength - header.size());
  header += describe(layout, count);
  header.resize(kLength - 1, ' ');
  header += '\n';
  return Buffer(gst_buffer_new_memdup(header.data(), header.size()));
}

struct NoSettings {};

class NpyEncoder final : public With<NoSettings> {
 public:
  static Description description() {
    return {"npyenc",
            "NumPy encoder",
            "Codec/Muxer",
            "Writes frames, bins or peaks as a .npy file",
            text(kFramesCaps, "; ", kBinsCaps, "; ", kPeaksCaps),
            kNpyCaps};
  }

  static void list(Properties<Settings>& /*properties*/) {}

 private:
  // Until the end the count is -1, for which numpy.load takes all that the file holds.
  static constexpr std::int64_t kUnknown = -1;

  void configure(const GstCaps* input) override {
    const Layout layout = to_layout(input);
    if (started_ && describe(layout, 0) != describe(*layout_, 0)) {
      finish();
      throw StreamError(text("the input changed from ", describe(*layout_, frames_), " to ", describe(layout, 0),
                             ", and a .npy file has one shape: keep the format fixed with a caps filter"));
    }
    layout_ = layout;
    set_output_caps(Caps(gst_caps_new_empty_simple(kNpyCaps)));
  }

  void write_header(std::int64_t count) {
    GstSegment bytes{};
    gst_segment_init(&bytes, GST_FORMAT_BYTES);
    gst_pad_push_event(source_pad(), gst_event_new_segment(&bytes));
    push(npy_header(*layout_, count));
    started_ = true;
  }

  void process(Buffer buffer) override {
    frames_ += FrameTimes(*layout_, buffer.get(), {}).count();
    if (!started_) write_header(kUnknown);
    Buffer output(gst_buffer_new());
    gst_buffer_copy_into(output.get(), buffer.get(), GST_BUFFER_COPY_MEMORY, 0, -1);
    push(std::move(output));
  }

  void finish() {
    gboolean seekable = TRUE;
    const Query query(gst_query_new_seeking(GST_FORMAT_BYTES));
    if (started_) {
      seekable = FALSE;
      if (gst_pad_peer_query(source_pad(), query.get()) != FALSE)
        gst_query_parse_seeking(query.get(), nullptr, &seekable, nullptr, nullptr);
    }
    if (seekable != FALSE) return write_header(frames_);
    post_warning(element(), text("the sink cannot seek, so the .npy header gives -1 frames in place of ", frames_));
  }

  bool forward(Event event) override {
    const GstEventType type = GST_EVENT_TYPE(event.get());
    // The header is what the sink prerolls on.
    if (type == GST_EVENT_GAP && layout_ && !started_) write_header(kUnknown);
    if (type == GST_EVENT_SEGMENT || type == GST_EVENT_GAP) return true;
    if (type == GST_EVENT_EOS && layout_) finish();
    return Element::forward(std::move(event));
  }

  void rewind() override {
    started_ = false;
    frames_ = 0;
  }

  void stop() override { layout_.reset(); }

  std::optional<Layout> layout_;
  bool started_ = false;
  std::int64_t frames_ = 0;
};

}  // namespace

bool register_npy_encoder(GstPlugin* plugin) { return register_element<NpyEncoder>(plugin); }

}  // namespace spectral::gst
