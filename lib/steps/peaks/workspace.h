// The memory that the GPU's peak searches need.
#pragma once

#include "steps/peaks/rules.h"

namespace spectral {

// The keys in one batch of a search for several peaks. On noise, two in three settle in 1-D, and fewer in 2-D. The
// larger a tile, the closer its highest peaks lie, and the fewer settle.
constexpr int batch_room(const PeakShape& shape) {
  const int possible = divide_up(shape.bins.width, 2) * divide_up(shape.bins.transform.height, 2);
  const int wanted = shape.dimensions == 1 ? 3 * shape.max_peaks : greater(9 * shape.max_peaks / 2, possible / 12);
  return lesser(lesser(round_up(wanted, 8), 128), possible);
}

// These count complex values of shared memory.
constexpr int taken_values(const PeakShape& shape) { return divide_up(most_peaks(shape), 2); }
constexpr int batch_values(const PeakShape& shape) { return most_peaks(shape) == 1 ? 0 : 3 * batch_room(shape) + 2; }

// A survey of a long row makes a note for each segment, which is so many neighbouring strips. A strip is as many
// values, each `pitch` after the last.
constexpr int kSegmentSide = 32;

constexpr bool is_surveyed(int length) { return length > 8192; }
constexpr int segment_count(int length, int pitch) {
  return divide_up(divide_up(divide_up(length, pitch), kSegmentSide) * pitch, kSegmentSide);
}
// In a tile's spectrum, strips run down the columns.
constexpr int strip_pitch(const PeakShape& shape) { return shape.dimensions == 2 ? shape.bins.width : kSegmentSide; }

}  // namespace spectral
