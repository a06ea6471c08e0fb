// The grid passes that filter overlapped tiles of a raster and add them up again, with no spectrum ever in memory.
//
// A point of their grid is a *patch*: a band of lines, as wide as the tiles that are filtered side by side. It works
// down its rows of tiles. The transforms along y are shared by all tiles of a row, both there and back.
#pragma once

#include "steps/rasters/raster.h"

namespace spectral {

// The pictures on both sides of the one that is denoised.
constexpr int kMostNeighbours = 4;

// Tiles overlap by half along y, and lie a Step apart along x.
template <int Side, int Step>
struct PatchPass {
  static constexpr const char* kHeader = "steps/denoise/patch.cuh";
  static constexpr int kSide = Side;
  static constexpr int kStep = Step;
  static constexpr int kOverlap = Side - Step;
  static constexpr int kHalf = Side / 2;

  // On the GPU a warp has one line of each tile's spectrum, and a thread also has one column of pixels.
  static constexpr int kThreads = 32 * Side / 2;
  static constexpr int kRegisters = Side == 8 ? 64 : 128;

  // The columns that a patch completes if it reads so many.
  static constexpr int width_for(int columns) { return columns - 2 * kOverlap; }
  static constexpr int kGpuColumns = lesser(kThreads, 32 * Step + kOverlap);
  static constexpr int kCpuColumns = 256;

  Raster to;
  int width = 0;  // Of a patch. Both are multiples of their steps.
  int height = 0;
  const float* variance = nullptr;  // Of the noise.
  // For each kMergeStep pixels along x and y, the share of that which a merge has left. A null one stands for 1.
  Raster shares;
  int inputs = 1;
  Raster from[1 + kMostNeighbours];

  constexpr int columns() const { return divide_up(to.width, width); }
  constexpr int lines() const { return divide_up(to.height, height); }
};

constexpr int kMergeStep = 8;

// Averages a picture with its aligned neighbours, in each bin in which they agree. It writes the shares.
struct MergePass : PatchPass<16, kMergeStep> {
  static constexpr const char* kName = "MergePass";
};

// A first estimate, from the bins of small tiles that stand out of the noise.
struct PilotPass : PatchPass<8, 4> {
  static constexpr const char* kName = "PilotPass";
};

// Wiener's filter, which takes the power of the signal from the second input.
struct WienerPass : PatchPass<16, 4> {
  static constexpr const char* kName = "WienerPass";
};

}  // namespace spectral
