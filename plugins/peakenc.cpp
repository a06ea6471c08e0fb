#include "element/registration.h"
#include "memory/memory.h"
#include "negotiation/layout_caps.h"
#include "steps/peaks/table.h"
#include "timing/frame_times.h"
#include "timing/segments.h"

namespace spectral::gst {
namespace {

enum class TextFormat { csv, jsonl };

constexpr const char* kCsvCaps = "text/csv";
constexpr const char* kJsonCaps = "application/x-ndjson";

struct PeakEncoderSettings {
  TextFormat format = TextFormat::csv;
  bool empty_rows = false;
};

class PeakEncoder final : public Element {
  bool is_csv() const { return options_.format == TextFormat::csv; }

  Caps text_caps() const {
    return Caps(gst_caps_new_empty_simple(own<PeakEncoderSettings>().format == TextFormat::csv ? kCsvCaps : kJsonCaps));
  }

  std::optional<Format> check(const Format& /*input*/) override { return Format{text_caps()}; }

  void configure(const GstCaps* input) override {
    layout_ = to_layout(input);
    options_ = own<PeakEncoderSettings>();
    set_output_caps(text_caps());
  }

  // The CSV header, unless the stream has it already.
  std::string missing_header() {
    std::string header;
    if (!layout_ || !is_csv()) return header_ = header;
    for (const Column& column : peak_columns(*layout_)) header.append(column.name).append(",");
    header.back() = '\n';
    return std::exchange(header_, header) == header ? "" : header;
  }

  void append_line(std::string& out, std::span<const double> values) const {
    const std::span<const Column> columns = peak_columns(*layout_);
    for (std::size_t at = 0; at < values.size(); ++at) {
      if (!is_csv()) out.append(at == 0 ? "{\"" : "\"").append(columns[at].name).append("\":");
      if (std::isfinite(values[at])) {
        append_number(out, columns[at].kind, values[at]);
      } else {
        out += is_csv() ? "nan" : "null";
      }
      out += at + 1 < values.size() ? "," : is_csv() ? "\n" : "}\n";
    }
  }

  void process(Buffer buffer) override {
    times_ = FrameTimes(*layout_, buffer.get(), times_);
    std::string out = missing_header();
    const std::shared_ptr<const std::byte> bytes = host_bytes(buffer.get());
    for (std::int64_t frame = 0; frame < times_.count(); ++frame) {
      const FrameLabel label{frames_++, stream_seconds(segment(), times_.time(frame))};
      each_peak(
          *layout_, reinterpret_cast<const float*>(bytes.get() + frame * layout_->frame_bytes()),
          [&](std::size_t) { return label; }, [&](std::span<const double> values) { append_line(out, values); },
          options_.empty_rows);
    }
    Buffer output(out.empty() ? gst_buffer_new() : gst_buffer_new_memdup(out.data(), out.size()));
    times_.stamp(output.get(), 0, times_.count());
    // An empty buffer too, so that a sink prerolls and keeps time through silence.
    push(std::move(output));
  }

  bool sink_event(Event event) override {
    if (GST_EVENT_TYPE(event.get()) == GST_EVENT_EOS) push_lone_header();
    return Element::sink_event(std::move(event));
  }

  void push_lone_header() {
    const std::string header = missing_header();
    if (header.empty()) return;
    // A source that has nothing left after a flush ends without a segment.
    if (!Event(gst_pad_get_sticky_event(source_pad(), GST_EVENT_SEGMENT, 0)))
      gst_pad_push_event(source_pad(), gst_event_new_segment(&segment()));
    push(Buffer(gst_buffer_new_memdup(header.data(), header.size())));
  }

  void reset(Reset reason) override {
    if (reason == Reset::gap) return;
    if (reason == Reset::stop) layout_.reset();
    times_ = {};
    frames_ = 0;
    header_.clear();
  }

  PeakEncoderSettings options_;
  std::optional<Layout> layout_;
  FrameTimes times_;
  std::int64_t frames_ = 0;
  std::string header_;  // The one that was written last.
};

const Registration kPeakEncoder([] {
  using Own = PeakEncoderSettings;
  const Setting format{
      .name = "format",
      .help = "The text's format",
      .choices = {"TextFormat",
                  {{"csv", "A header, and then values between commas"}, {"jsonl", "A JSON object on each line"}}}};
  const Setting empty_rows{"empty-rows",
                           "Give a channel or tile without a peak one line, with nan or null for its values"};
  return ElementClass{.name = "peakenc",
                      .title = "Peak encoder",
                      .classification = "Codec/Encoder",
                      .takes = kPeaksCaps,
                      .gives = text(kCsvCaps, "; ", kJsonCaps),
                      .create = create<PeakEncoder>,
                      .own = own_settings<Own>({bound(&Own::format, format), bound(&Own::empty_rows, empty_rows)}),
                      .summary = "Writes a line of CSV or JSON for each peak",
                      .computes = false};
});

}  // namespace
}  // namespace spectral::gst
