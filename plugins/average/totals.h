#pragma once

#include <spectral/recipe.h>

#include <vector>

#include "common/blocks.h"

namespace spectral::gst {

// The results of many runs of an Average as one, in double precision.
class Totals {
 public:
  // `counted` is the layout of those results.
  Totals(const Layout& counted, const Average& average);

  // Whether an exponential average still lacks the frame that it starts from. Then add() takes one frame at a time.
  bool is_starting() const { return unstarted_ > 0; }
  void add(const float* result);
  // In the unit of `output`. A row without a finite frame is NaN. Only an exponential average goes on from there.
  Block take(const Layout& output);

 private:
  Average average_;
  std::size_t length_;  // Of a row.
  std::vector<double> values_;
  std::vector<double> counts_;
  std::size_t unstarted_;
  BlockPool pool_;
};

}  // namespace spectral::gst
