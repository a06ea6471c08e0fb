#pragma once

#include <cmath>
#include <span>

namespace spectral::gst {

// The levels that a chart spans, in dB. An end that is given as infinite follows the data, and only ever moves outward,
// so that a video does not flicker.
class LevelRange {
 public:
  // Throws unless `min_db` lies under `max_db`.
  LevelRange(double min_db, double max_db, double most_span_db = 100);

  // The share `hidden` of the levels may lie under the range.
  void fit(std::span<const float> levels, double hidden = 0.1);

  double low() const;
  double high() const;

 private:
  double min_db_;
  double max_db_;
  double most_span_db_;
  double floor_ = HUGE_VAL;  // Of the data so far.
  double top_ = -HUGE_VAL;
};

}  // namespace spectral::gst
