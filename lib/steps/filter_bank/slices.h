// A bank's weights as one team of GPU threads reads them: in sliced ELLPACK, with a band in each lane.
#pragma once

#include <vector>

#include "cuda/launch.h"
#include "steps/filter_bank/band_rules.h"

namespace spectral {

// A slice is as many bands in a row as the team has lanes, padded with zeros to one width. For each slice in turn, a
// lane's words are the bin that its band starts with, as an int, and then the weights.
struct Slices {
  std::vector<int> widths;
  int pitch = 0;             // The lanes that the table has room for.
  std::vector<float> table;  // [word / 4][lane][word % 4]
};

// From a table of Bands. The powers are to lie in shared memory as [bin][team of the warp].
Slices slice_bands(const BandShape& shape, const std::vector<float>& table, const TeamShape& team);

}  // namespace spectral
