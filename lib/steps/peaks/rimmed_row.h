// A row of bins as cells, with a rim of their neighbours around them, so that no test of a maximum has a special case.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "steps/peaks/rules.h"

namespace spectral::cpu {

struct PowerRow {
  const float* powers;
  const float* bins;

  float power(int position) const { return powers[position]; }
  float phase(std::ptrdiff_t position) const { return quick_atan2(bins[2 * position + 1], bins[2 * position]); }
};

// Cell 0 is the first bin.
struct RimmedRow {
  explicit RimmedRow(const PeakShape& shape)
      : width(shape.bins.width),
        height(shape.bins.transform.height),
        pitch(width + 2),
        down(shape.dimensions == 2 ? pitch : 0),
        cells(pitch * height - 2),
        counts(cells) {
    const PeakValues values;
    const PowerRow row{};
    const PeakRules<PowerRow> rules{shape, values, row};
    const int rim = shape.dimensions - 1;
    for (int y = -rim; y < height + rim; ++y) {
      for (int x = -1; x <= width; ++x) {
        const int near_x = std::clamp(x, 0, width - 1);
        const int near_y = std::clamp(y, 0, height - 1);
        if (x == near_x && y == near_y && !rules.is_mirror_image(x, y)) {
          counts[y * pitch + x] = true;
        } else if (const int from = rules.neighbour(near_x, near_y, x - near_x, y - near_y); from >= 0) {
          copies.emplace_back(y * pitch + x, from);
        }
      }
    }
  }

  int cells_before() const { return down + 1; }
  int all_cells() const { return cells + 2 * cells_before(); }
  int position(int cell) const { return down == 0 ? cell : cell - cell / pitch * 2; }
  int cell(int position) const { return position + position / width * 2; }

  int width;
  int height;
  int pitch;
  int down;                                 // From a cell to the one below, in 2-D.
  int cells;                                // From the first bin to the last.
  std::vector<bool> counts;                 // Whether a cell can be a peak.
  std::vector<std::pair<int, int>> copies;  // A cell that cannot, and the position that it repeats.
};

}  // namespace spectral::cpu
