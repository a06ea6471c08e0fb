#include "output/table.h"

#include "output/rows.h"
#include "output/writers.h"

namespace spectral::tool {
namespace {

class TextWriter final : public Writer {
 public:
  explicit TextWriter(Output& output) : output_(output) {}
  void take(GstSample* sample) override {
    if (gst_buffer_get_size(gst_sample_get_buffer(sample)) > 0)
      output_.append(as_text(Mapping(gst_sample_get_buffer(sample)).bytes()));
  }

 private:
  Output& output_;
};

Names value_columns(const Layout& layout) {
  if (layout.is_complex()) return {"real", "imaginary"};
  if (layout.domain == Domain::cepstrum) return {"value"};
  return {std::array{"", "magnitude", "power", "level", "phase", "log10", "ln"}.at(static_cast<int>(layout.output))};
}

class TableWriter final : public Writer {
 public:
  TableWriter(Output& output, bool has_times) : output_(output), has_times_(has_times) {}

  void take(GstSample* sample) override {
    rows_.read(sample);
    if (!table_) start();
    for (std::int64_t frame = 0; frame < rows_.frames(); ++frame, ++frames_) add_frame(frame);
    table_->flush();
  }

 private:
  void start() {
    axes_ = frame_type(rows_.layout()).axes;
    Names columns = has_times_ ? Names{"frame", "time"} : Names{};
    for (const NamedAxis& axis : axes_) columns.push_back(name_of(axis));
    for (const std::string& name : value_columns(rows_.layout())) columns.push_back(name);
    table_.emplace(output_, std::move(columns));
  }

  void add_frame(std::int64_t frame) {
    const std::span<const float> values = rows_.values(frame);
    const std::size_t parts = rows_.layout().is_complex() ? 2 : 1;
    std::vector<std::int64_t> place(axes_.size());
    for (std::size_t at = 0; at < values.size(); at += parts) {
      if (has_times_) {
        table_->add(Column::Kind::count, static_cast<double>(frames_));
        table_->add(Column::Kind::seconds, rows_.seconds(frame));
      }
      for (std::size_t axis = 0; axis < axes_.size(); ++axis)
        table_->add(Column::Kind::frequency, axes_[axis].at(place[axis]));
      for (const float value : values.subspan(at, parts)) table_->add(Column::Kind::single, value);
      for (std::size_t axis = axes_.size(); axis-- > 0 && ++place[axis] == axes_[axis].size;) place[axis] = 0;
    }
  }

  Output& output_;
  bool has_times_;
  RowReader rows_;
  std::vector<NamedAxis> axes_;
  std::optional<Table> table_;
  std::int64_t frames_ = 0;
};

}  // namespace

Table::Table(Output& output, Names columns)
    : output_(output), is_csv_(output.target().format == "csv"), columns_(std::move(columns)) {
  if (is_csv_) lines_ = joined(columns_, ",") + '\n';
}

void Table::add(Column::Kind kind, double value) {
  char digits[kMaxNumberChars];
  add_number(std::isfinite(value) ? std::string_view(digits, write_number(digits, kind, value))
             : is_csv_            ? "nan"
                                  : "null");
}

void Table::add_number(std::string_view digits) {
  if (!is_csv_) lines_.append(column_ == 0 ? "{\"" : "\"").append(columns_[column_]).append("\":");
  column_ = (column_ + 1) % columns_.size();
  lines_.append(digits).append(column_ > 0 ? "," : is_csv_ ? "\n" : "}\n");
  if (column_ == 0 && lines_.size() > 1 << 16) flush();
}

void Table::flush() {
  output_.append(lines_);
  lines_.clear();
}

std::shared_ptr<Writer> text_writer(Output& output) { return std::make_shared<TextWriter>(output); }

std::shared_ptr<Writer> table_writer(Output& output, bool has_times) {
  return std::make_shared<TableWriter>(output, has_times);
}

}  // namespace spectral::tool
