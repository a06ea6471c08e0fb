#pragma once

#include <vector>

#include "core/pass_runner.h"
#include "steps/denoise/motion.h"

namespace spectral {

void run_lines(const HalvePass& pass, int first, int end);
void run_lines(const MatchPass& pass, int first, int end);

// Finds where the blocks of one raster lie in others of its size.
class MotionSearch {
 public:
  MotionSearch(int width, int height, PassRunner& on);

  // Room for what find() gives.
  VectorField new_field() const;

  // `own` stays as it is until the next call.
  void start(const Raster& own);
  void find(const Raster& other, const VectorField& vectors);

 private:
  void build_pyramid(Raster MatchPass::*raster);

  PassRunner& on_;
  std::vector<MatchPass> levels_;  // Each has half the size of the one before.
};

}  // namespace spectral
