#include "peaks/peak_messages.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "timing/segments.h"

namespace spectral::gst {
namespace {

// GValueArray is deprecated, but it is the one array in a structure that plain PyGObject reads.
G_GNUC_BEGIN_IGNORE_DEPRECATIONS

void append(GValueArray* array, Column::Kind kind, double number) {
  GValue* value = &g_value_array_append(array, nullptr)->values[array->n_values - 1];
  if (kind == Column::Kind::count)
    return g_value_set_int64(g_value_init(value, G_TYPE_INT64), static_cast<gint64>(number));
  if (kind == Column::Kind::integer) return g_value_set_int(g_value_init(value, G_TYPE_INT), static_cast<int>(number));
  g_value_set_double(g_value_init(value, G_TYPE_DOUBLE), number);
}

GValueArray* add_array(GstStructure* fields, const char* name, guint room) {
  GValueArray* array = g_value_array_new(room);
  GValue value = G_VALUE_INIT;
  g_value_take_boxed(g_value_init(&value, g_value_array_get_type()), array);
  gst_structure_take_value(fields, name, &value);
  return array;
}

G_GNUC_END_IGNORE_DEPRECATIONS

}  // namespace

PeakMessages::PeakMessages(GstElement* element, MessageBudget& budget, const GstSegment& segment, Layout layout,
                           GstClockTime interval)
    : element_(element),
      budget_(budget),
      segment_(segment),
      layout_(std::move(layout)),
      interval_(interval),
      best_(layout_.frame_bytes() / 4),
      labels_(layout_.rows_per_frame()) {}

void PeakMessages::add(const float* slots, const FrameTimes& times, std::int64_t index, std::int64_t number) {
  const GstClockTimeDiff time = times.time(index);
  const GstClockTimeDiff next = times.time(index + 1);
  if (!std::exchange(anchored_, true)) anchor_ = times.origin();
  if (open_ && (std::max(time, anchor_) < start_ || time >= end_)) post(end_);
  const bool is_first = !std::exchange(open_, true);
  if (is_first) {
    const auto interval = static_cast<GstClockTimeDiff>(std::min<GstClockTime>(interval_, G_MAXINT64 / 4));
    // In reverse playback, pictures come before the anchor.
    if (times.is_picture()) anchor_ = std::min(anchor_, time);
    start_ = interval == 0 ? time : anchor_ + std::max<GstClockTimeDiff>(time - anchor_, 0) / interval * interval;
    end_ = interval == 0 ? next : start_ + interval;
  }
  reached_ = next;
  std::optional<FrameLabel> label;
  const std::size_t floats = layout_.row_bytes() / 4;
  for (std::size_t row = 0; row < labels_.size(); ++row) {
    const float level = slots[row * floats + 2];
    const float best = best_[row * floats + 2];
    if (!is_first && !std::isnan(best) && !(level > best)) continue;
    std::copy_n(slots + row * floats, floats, &best_[row * floats]);
    if (!label) label = {number, stream_seconds(segment_, time)};
    labels_[row] = *label;
  }
  if (next >= end_) post(end_);
}

void PeakMessages::finish() {
  if (open_) post(std::min(reached_, end_));
}

void PeakMessages::post(GstClockTimeDiff end) {
  open_ = false;
  guint count = 0;
  for (std::size_t at = 2; at < best_.size(); at += 4) count += std::isnan(best_[at]) ? 0 : 1;
  const std::span<const Column> columns = peak_columns(layout_);
  const std::size_t bytes = MessageBudget::bytes_for(columns.size(), count);
  if (!budget_.admits(element_, bytes)) return;
  const GstClockTime start = std::max<GstClockTimeDiff>(start_, 0);
  GstStructure* fields = gst_structure_new(
      "spectral-peaks", "timestamp", G_TYPE_UINT64, start, "stream-time", G_TYPE_UINT64, stream_time(segment_, start),
      "running-time", G_TYPE_UINT64, running_time(segment_, start), "duration", G_TYPE_UINT64,
      std::max<GstClockTime>(std::max<GstClockTimeDiff>(end, 0), start) - start, nullptr);
  std::vector<GValueArray*> arrays;
  for (const Column& column : columns) arrays.push_back(add_array(fields, column.name, count));
  each_peak(
      layout_, best_.data(), [&](std::size_t row) { return labels_[row]; },
      [&](std::span<const double> values) {
        for (std::size_t at = 0; at < values.size(); ++at) append(arrays[at], columns[at].kind, values[at]);
      });
  budget_.post(element_, fields, bytes);
}

}  // namespace spectral::gst
