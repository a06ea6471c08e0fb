#include <optional>

#include "element/registration.h"
#include "files/npy_header.h"
#include "negotiation/layout_caps.h"
#include "npy/sinks.h"
#include "npy/spool.h"
#include "timing/frame_times.h"

namespace spectral::gst {
namespace {

constexpr const char* kNpyCaps = "application/x-npy";

Buffer header_buffer(const NpyHeader& header, std::int64_t count, int start = 0) {
  return Buffer(gst_buffer_new_memdup(&header.bytes(count)[start], NpyHeader::kBytes - start));
}

struct NpySettings {
  bool streamable = true;
};

class NpyEncoder final : public Element {
  enum class State {
    unstarted,
    counting,   // The header is rewritten after each buffer.
    streaming,  // It says -1.
    spooling,   // It is yet to be written.
    ended,      // It has left with its final count, so nothing can be added.
    failed,     // Frames were lost, so no later one is written.
  };

  // Why the file cannot go on with `header`, or nothing.
  std::string mismatch(const NpyHeader& header) const {
    if (state_ == State::unstarted || header == header_) return "";
    return text("the input changed from ", header_->dictionary(frames_), " to ", header.dictionary(0),
                ", and a .npy file has one shape");
  }

  std::optional<Format> check(const Format& input) override {
    const std::string fault = is_proposed(input) ? mismatch(NpyHeader(to_layout(input.caps.get()))) : "";
    require_stream(fault.empty(), fault);
    return std::nullopt;
  }

  void configure(const GstCaps* input) override {
    const Layout layout = to_layout(input);
    const NpyHeader header(layout);
    if (const std::string fault = mismatch(header); !fault.empty()) {
      finish();
      throw StreamError(fault + ": keep the format fixed with a caps filter");
    }
    layout_ = layout;
    header_ = header;
    set_output_caps(Caps(gst_caps_new_empty_simple(kNpyCaps)));
  }

  // Each way pushes a buffer, for the sink to preroll on.
  void start() {
    seek_sink(source_pad(), 0);
    if (can_overwrite(source_pad())) {
      state_ = State::counting;
      push(header_buffer(*header_, 0));
      count_in(0);
    } else if (own<NpySettings>().streamable) {
      state_ = State::streaming;
      push(header_buffer(*header_, -1));
    } else {
      spool_.emplace();
      state_ = State::spooling;
      push(Buffer(gst_buffer_new()));
    }
  }

  // Adds frames that have been pushed to the header's count. Each seek makes a filesink write what it holds, so frames
  // are in the file before they are counted. No seek goes to byte 0, where that sink would not empty its file at a
  // flush.
  void count_in(std::int64_t frames) {
    state_ = State::failed;
    if (!flowing()) return;
    if (!seek_sink(source_pad(), NpyHeader::kDictionaryStart))
      throw std::runtime_error(text("the sink cannot write, so the .npy file ends after ", frames_, " frames"));
    push(header_buffer(*header_, frames_ += frames, NpyHeader::kDictionaryStart));
    seek_sink(source_pad(), NpyHeader::kBytes + frames_ * layout_->frame_bytes());
    state_ = State::counting;
  }

  // If the disk is full, what it holds still leaves as a valid file.
  void spool(GstBuffer* buffer) {
    try {
      spool_->append(Mapping(buffer).bytes());
    } catch (const std::exception&) {
      finish();
      state_ = State::failed;
      throw;
    }
  }

  void process(Buffer buffer) override {
    const std::int64_t frames = FrameTimes(*layout_, buffer.get(), {}).count();
    require_stream(state_ != State::ended, "a buffer came after the end of the .npy file");
    if (state_ == State::unstarted) start();
    if (state_ == State::spooling) spool(buffer.get());
    // If need be an empty one, so that a sink which pauses or stops still holds up the stream.
    Buffer output(gst_buffer_new());
    if (state_ == State::counting || state_ == State::streaming)
      gst_buffer_copy_into(output.get(), buffer.get(), GST_BUFFER_COPY_MEMORY, 0, -1);
    push(std::move(output));
    if (state_ == State::counting) return count_in(frames);
    frames_ += frames;
  }

  void finish() {
    if (state_ == State::streaming) {
      post_warning(element(), text("the sink cannot seek, so the .npy header gives -1 frames in place of ", frames_,
                                   ", which NumPy 2.3 refuses: set streamable=false"));
    }
    if (state_ == State::unstarted && can_overwrite(source_pad())) start();
    if (state_ == State::unstarted) seek_sink(source_pad(), 0);
    if (state_ != State::unstarted && state_ != State::spooling) return;
    state_ = State::ended;
    push(header_buffer(*header_, frames_));
    for (Buffer part; spool_ && flowing() && (part = spool_->take());) push(std::move(part));
    spool_.reset();
  }

  bool sink_event(Event event) override {
    const GstEventType type = GST_EVENT_TYPE(event.get());
    if (type == GST_EVENT_GAP && layout_ && state_ == State::unstarted) start();
    if (type == GST_EVENT_SEGMENT || type == GST_EVENT_GAP) return true;
    if (type == GST_EVENT_EOS && layout_) finish();
    return Element::sink_event(std::move(event));
  }

  void reset(Reset reason) override {
    if (reason == Reset::gap) return;
    if (reason == Reset::stop) layout_.reset();
    state_ = State::unstarted;
    spool_.reset();
    frames_ = 0;
  }

  std::optional<Layout> layout_;
  std::optional<NpyHeader> header_;
  State state_ = State::unstarted;
  std::optional<Spool> spool_;
  std::int64_t frames_ = 0;
};

const Registration kNpyEncoder([] {
  const Setting streamable{"streamable",
                           "Where the sink cannot seek, write at once, with a count of -1; if false, keep the data on "
                           "disk and write a valid file at the end"};
  return ElementClass{.name = "npyenc",
                      .title = "NumPy encoder",
                      .classification = "Codec/Muxer",
                      .takes = text(kFramesCaps, "; ", kBinsCaps, "; ", kPeaksCaps),
                      .gives = kNpyCaps,
                      .create = create<NpyEncoder>,
                      .own = own_settings<NpySettings>({bound(&NpySettings::streamable, streamable)}),
                      .summary = "Writes frames, bins or peaks as a .npy file",
                      .computes = false};
});

}  // namespace
}  // namespace spectral::gst
