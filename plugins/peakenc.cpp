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
    columns_ = peak_columns(*layout_);
    keys_.clear();
    for (const Column& column : columns_) keys_.push_back(text(keys_.empty() ? "{\"" : "\"", column.name, "\":"));
    set_output_caps(text_caps());
  }

  // The CSV header, unless the stream has it already.
  std::string missing_header() {
    std::string header;
    if (!layout_ || !is_csv()) return header_ = header;
    for (const Column& column : columns_) header.append(column.name).append(",");
    header.back() = '\n';
    return std::exchange(header_, header) == header ? "" : header;
  }

  void append_line(std::span<const double> values) {
    constexpr std::size_t kMaxFieldChars = kMaxNumberChars + 32;
    if (const std::size_t most = length_ + values.size() * kMaxFieldChars; most > text_.size()) text_.resize(2 * most);
    char* to = &text_[length_];
    const auto put = [&](std::string_view words) { to = std::ranges::copy(words, to).out; };
    for (std::size_t at = 0; at < values.size(); ++at) {
      if (!is_csv()) put(keys_[at]);
      if (std::isfinite(values[at])) {
        to = write_number(to, columns_[at].kind, values[at]);
      } else {
        put(is_csv() ? "nan" : "null");
      }
      *to++ = at + 1 < values.size() ? ',' : is_csv() ? '\n' : '}';
    }
    if (!is_csv()) *to++ = '\n';
    length_ = to - text_.data();
  }

  void process(Buffer buffer) override {
    times_ = FrameTimes(*layout_, buffer.get(), times_);
    const std::string header = missing_header();
    text_.replace(0, length_ = header.size(), header);
    const std::shared_ptr<const std::byte> bytes = host_bytes(buffer.get());
    const std::int64_t frame_bytes = layout_->frame_bytes();
    for (std::int64_t frame = 0; frame < times_.count(); ++frame) {
      const FrameLabel label{frames_++, stream_seconds(segment(), times_.time(frame))};
      each_peak(
          *layout_, columns_, reinterpret_cast<const float*>(bytes.get() + frame * frame_bytes),
          [&](std::size_t) { return label; }, [&](std::span<const double> values) { append_line(values); },
          options_.empty_rows || lists_empty_rows(*layout_));
    }
    Buffer output(length_ == 0 ? gst_buffer_new() : gst_buffer_new_memdup(text_.data(), length_));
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
    text_ = std::string();
    times_ = {};
    frames_ = 0;
    header_.clear();
  }

  PeakEncoderSettings options_;
  std::optional<Layout> layout_;
  std::vector<Column> columns_;
  std::vector<std::string> keys_;  // What comes before each value in JSON.
  FrameTimes times_;
  std::int64_t frames_ = 0;
  std::string header_;      // The one that was written last.
  std::string text_;        // Room for a buffer's lines,
  std::size_t length_ = 0;  // and how much they fill.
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
