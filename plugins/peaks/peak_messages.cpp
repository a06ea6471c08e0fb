#include "peaks/peak_messages.h"

#include <algorithm>
#include <utility>

#include "timing/segments.h"

namespace spectral::gst {
namespace {

// GValueArray is deprecated, but it is the one array in a structure that plain PyGObject reads.
G_GNUC_BEGIN_IGNORE_DEPRECATIONS

// Fills the value in by hand, as GLib's checked calls take ten times as long.
void append(GValueArray* array, Column::Kind kind, double number) {
  GValue& value = array->values[array->n_values++];
  if (kind == Column::Kind::count) {
    value = {G_TYPE_INT64, {{.v_int64 = static_cast<gint64>(number)}}};
  } else if (kind == Column::Kind::integer) {
    value = {G_TYPE_INT, {{.v_int = static_cast<int>(number)}}};
  } else {
    value = {G_TYPE_DOUBLE, {{.v_double = number}}};
  }
}

GValueArray* add_array(GstStructure* fields, GQuark name, guint room) {
  GValueArray* array = g_value_array_new(room);
  GValue value = G_VALUE_INIT;
  g_value_take_boxed(g_value_init(&value, g_value_array_get_type()), array);
  gst_structure_id_take_value(fields, name, &value);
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
      columns_(peak_columns(layout_)),
      interval_(interval),
      best_(layout_.frame_bytes() / 4),
      labels_(layout_.rows_per_frame()) {
  for (const char* name : {"spectral-peaks", "timestamp", "stream-time", "running-time", "duration"})
    names_.push_back(g_quark_from_static_string(name));
  for (const Column& column : columns_) names_.push_back(g_quark_from_static_string(column.name));
}

void PeakMessages::add(const float* slots, const FrameTimes& times, std::int64_t first, std::int64_t count,
                       std::int64_t number) {
  if (!std::exchange(anchored_, true)) anchor_ = times.origin();
  const std::size_t floats = best_.size() / labels_.size();
  GstClockTimeDiff next = times.time(first);
  for (std::int64_t frame = 0; frame < count; ++frame, slots += best_.size()) {
    const GstClockTimeDiff time = std::exchange(next, times.time(first + frame + 1));
    if (open_ && (std::max(time, anchor_) < start_ || time >= end_)) post(end_);
    const bool is_first = !std::exchange(open_, true);
    if (is_first) start_interval(time, next, times.is_picture());
    reached_ = next;
    for (std::size_t row = 0; row < labels_.size(); ++row) {
      const float best = best_[row * floats + 2];
      if (!is_first && !std::isnan(best) && !(slots[row * floats + 2] > best)) continue;
      std::copy_n(slots + row * floats, floats, &best_[row * floats]);
      labels_[row] = {number + frame, time};
    }
    if (next >= end_) post(end_);
  }
}

void PeakMessages::start_interval(GstClockTimeDiff time, GstClockTimeDiff next, bool is_picture) {
  const auto interval = static_cast<GstClockTimeDiff>(std::min<GstClockTime>(interval_, G_MAXINT64 / 4));
  // In reverse playback, pictures come before the anchor.
  if (is_picture) anchor_ = std::min(anchor_, time);
  start_ = interval == 0 ? time : anchor_ + std::max<GstClockTimeDiff>(time - anchor_, 0) / interval * interval;
  end_ = interval == 0 ? next : start_ + interval;
}

void PeakMessages::finish() {
  if (open_) post(std::min(reached_, end_));
}

void PeakMessages::post(GstClockTimeDiff end) {
  open_ = false;
  guint count = 0;
  for (std::size_t at = 2; at < best_.size(); at += layout_.row_width()) count += std::isnan(best_[at]) ? 0 : 1;
  const std::size_t bytes = MessageBudget::bytes_for(columns_.size(), count);
  if (!budget_.admits(element_, bytes)) return;
  const GstClockTime start = std::max<GstClockTimeDiff>(start_, 0);
  GstStructure* fields = gst_structure_new_id_empty(names_[0]);
  auto name = names_.begin() + 1;
  for (const GstClockTime time : {start, stream_time(segment_, start), running_time(segment_, start),
                                  std::max<GstClockTime>(std::max<GstClockTimeDiff>(end, 0), start) - start}) {
    GValue value{G_TYPE_UINT64, {{.v_uint64 = time}}};
    gst_structure_id_take_value(fields, *name++, &value);
  }
  std::vector<GValueArray*> arrays(columns_.size());
  for (GValueArray*& array : arrays) array = add_array(fields, *name++, count);
  each_peak(
      layout_, columns_, best_.data(),
      [&](std::size_t row) {
        return FrameLabel{labels_[row].number, stream_seconds(segment_, labels_[row].time)};
      },
      [&](std::span<const double> values) {
        for (std::size_t at = 0; at < values.size(); ++at) append(arrays[at], columns_[at].kind, values[at]);
      });
  budget_.post(element_, fields, bytes);
}

}  // namespace spectral::gst
