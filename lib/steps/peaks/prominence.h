// SciPy's prominence, as a test: on each side the spectrum dips far enough before it rises above the peak or ends.
#pragma once

#include "core/portable.h"

namespace spectral {

// Bins around a tested peak that neither rise above it nor dip far enough. A lower peak among them is not prominent,
// and an equal one shares the verdict. So peaks that are tested in the order of their bins take linear time in all.
struct Highland {
  int first = 0;
  int length = 0;
  float power = 0;
  bool is_prominent = false;
};

// `Row` gives power(position).
template <class Row>
struct Prominence {
  const Row& row;
  int width;
  bool wraps;
  float ratio;  // Of a dip's power to the peak's.

  // Bins that are higher by no more than the share `slack` do not rise above the peak.
  SPECTRAL_INLINE bool holds(int position, float slack, Highland& last) const {
    const float power = row.power(position);
    const float ceiling = power + power * slack;
    // Past a real spectrum's end lies the mirror image of the other side.
    bool dips[2] = {!wraps && position == 0, !wraps && position == width - 1};
    const bool is_at_end = dips[0] || dips[1];
    const int inside = position - last.first + (wraps && position < last.first ? width : 0);
    if (!is_at_end && inside >= 0 && inside < last.length) return last.is_prominent && ceiling >= last.power;

    // The sides take turns, so that a peak on a slope fails soon.
    const float floor = power * ratio;
    int reach[2] = {0, 0};
    bool fails = false;
    for (int stretch = 64; !fails && !(dips[0] && dips[1]); stretch *= 2) {
      SPECTRAL_UNROLL
      for (int side = 0; side < 2; ++side) {
        if (fails || dips[side]) continue;
        const int end = wraps ? width - 1 : side == 0 ? position : width - 1 - position;
        float next = power;
        for (const int stop = lesser(stretch, end); reach[side] < stop; ++reach[side]) {
          const int at = side == 0 ? position - reach[side] - 1 : position + reach[side] + 1;
          next = row.power(wraps ? wrap(at, width) : at);
          if ((next <= floor) | (next > ceiling)) break;
        }
        dips[side] = next <= floor;
        fails = next > ceiling || reach[side] == end;
      }
    }
    if (!is_at_end) last = {wrap(position - reach[0], width), reach[0] + 1 + reach[1], power, !fails};
    return !fails;
  }
};

}  // namespace spectral
