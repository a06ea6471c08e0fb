#pragma once

#include <optional>

#include "common.h"
#include "negotiation/layout_caps.h"
#include "timing/frame_times.h"
#include "timing/segments.h"

namespace spectral::tool {

// Reads the frames of bins or peaks in one sample after another.
class RowReader {
 public:
  // What the others give holds until the next call.
  void read(GstSample* sample) {
    if (!layout_) layout_ = gst::to_layout(gst_sample_get_caps(sample));
    segment_ = *gst_sample_get_segment(sample);
    times_ = gst::FrameTimes(*layout_, gst_sample_get_buffer(sample), times_);
    mapping_.emplace(gst_sample_get_buffer(sample));
  }

  const Layout& layout() const { return *layout_; }
  std::int64_t frames() const { return times_.count(); }
  double seconds(std::int64_t frame) const { return gst::stream_seconds(segment_, times_.time(frame)); }
  std::span<const float> values() const {
    return {reinterpret_cast<const float*>(mapping_->bytes().data()), mapping_->bytes().size() / sizeof(float)};
  }
  std::span<const float> values(std::int64_t frame) const {
    const std::size_t count = layout_->frame_bytes() / sizeof(float);
    return values().subspan(frame * count, count);
  }
  // The slot of one peak.
  std::span<const float> peak(std::int64_t frame, std::size_t row, int rank) const {
    const std::size_t floats = layout_->row_width();
    return values(frame).subspan((row * layout_->max_peaks + rank) * floats, floats);
  }

 private:
  std::optional<Layout> layout_;
  GstSegment segment_{};
  gst::FrameTimes times_;
  std::optional<Mapping> mapping_;
};

// What a column or an array of an axis's coordinates is called.
inline std::string name_of(const NamedAxis& axis) {
  std::string name = axis.unit == "Hz" ? "frequency" : axis.name;
  std::ranges::replace(name, '-', '_');
  return name;
}

}  // namespace spectral::tool
