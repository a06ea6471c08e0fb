#include "common/peak_table.h"

#include <algorithm>

namespace spectral::gst {

std::span<const Column> peak_columns(const Layout& layout) {
  using enum Column::Kind;
  static constexpr Column kAudio[] = {{"frame", count},  {"time", seconds},        {"channel", integer},
                                      {"rank", integer}, {"frequency", frequency}, {"level", single},
                                      {"phase", single}};
  static constexpr Column kVideo[] = {{"frame", count},       {"time", seconds}, {"x", integer}, {"y", integer},
                                      {"component", integer}, {"rank", integer}, {"fx", single}, {"fy", single},
                                      {"level", single},      {"phase", single}};
  static constexpr Column kDelays[] = {kAudio[0], kAudio[1],         kAudio[2],
                                       kAudio[3], {"delay", single}, {"height", single}};
  static constexpr Column kShifts[] = {kVideo[0], kVideo[1],      kVideo[2],      kVideo[3],         kVideo[4],
                                       kVideo[5], {"dx", single}, {"dy", single}, {"height", single}};
  if (layout.domain == Domain::correlation) return layout.dimensions == 1 ? std::span<const Column>(kDelays) : kShifts;
  if (layout.dimensions == 1) return kAudio;
  return kVideo;
}

double stream_seconds(const GstSegment& segment, GstClockTimeDiff time) {
  if (segment.format != GST_FORMAT_TIME) return static_cast<double>(time) / GST_SECOND;
  guint64 stream_time = 0;
  const int sign =
      gst_segment_to_stream_time_full(&segment, GST_FORMAT_TIME, std::max<GstClockTimeDiff>(time, 0), &stream_time);
  return (sign * static_cast<double>(stream_time) + static_cast<double>(std::min<GstClockTimeDiff>(time, 0))) /
         GST_SECOND;
}

}  // namespace spectral::gst
