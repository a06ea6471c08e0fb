#pragma once

#include <gst/gst.h>

#include <cstdint>
#include <deque>
#include <span>
#include <vector>

namespace spectral::gst {

// Levels over time, in at most `most` strips of equal duration. Each has the maxima of the frames that touch it.
class Strips {
 public:
  // Once they are full, the oldest go if they `scroll`. Otherwise neighbours merge, and the duration doubles.
  Strips(std::size_t levels, std::size_t most, double seconds, bool scroll)
      : levels_(levels), most_(most), seconds_(seconds), scroll_(scroll) {}

  // A frame from `start` to `end`, in seconds.
  void add(const float* frame, double start, double end);
  // The maxima from `start` to `end`, with -infinity where there are none.
  void read(double start, double end, std::span<float> maxima) const;

  bool empty() const { return strips_.empty(); }
  double start() const { return start_; }
  double end() const { return end_; }

 private:
  // The strips [first, last] of a stretch of time.
  std::pair<std::int64_t, std::int64_t> touched(double start, double end) const;

  std::size_t levels_;
  std::size_t most_;
  double seconds_;
  bool scroll_;
  double start_ = 0;  // Of strip 0.
  double end_ = 0;
  std::int64_t first_ = 0;  // The number of the oldest.
  std::deque<std::vector<float>> strips_;
};

}  // namespace spectral::gst
