// What PIV does in another way on the CPU.
#pragma once

#include "core/program.h"
#include "steps/piv/background.h"

namespace spectral {

// The peaks of the correlations of small tiles, whose spectra never leave the cache. It gives what a Correlate and then
// `search` give for tiles without their means. A line is a row of tiles.
struct SmallTilesPass {
  static constexpr bool takes(int side) { return side == 16 || side == 32; }

  Raster earlier;
  Raster later;
  int side;
  int step;
  int columns;
  const Stage& search;
  float* peaks;
};

void run_lines(const SmallTilesPass& pass, int first, int end);
void run_lines(const FlattenPass& pass, int first, int end);

}  // namespace spectral
